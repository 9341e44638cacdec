yoke_add_component(check ceilings.cpp check.cpp sparse.cpp transposition.cpp
  USES yoke_cholesky yoke_hpl)
