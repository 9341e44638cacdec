yoke_add_component(check ceilings.cpp check.cpp pricing.cpp sparse.cpp spectrum.cpp
  transposed_matrix.cpp transposition.cpp USES yoke yoke_bsde yoke_cholesky yoke_fft yoke_hpl)
