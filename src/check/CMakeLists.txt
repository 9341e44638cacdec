yoke_add_component(check ceilings.cpp check.cpp sparse.cpp spectrum.cpp transposed_matrix.cpp
  transposition.cpp USES yoke yoke_cholesky yoke_fft yoke_hpl)
