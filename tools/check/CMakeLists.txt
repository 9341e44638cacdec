yoke_add_component(check
  causes.cpp ceilings.cpp check.cpp examiner.cpp expectation.cpp hardware.cpp linpack.cpp
  pricing.cpp rig.cpp sparse.cpp spectrum.cpp suite_lines.cpp transposed_matrix.cpp
  transposition.cpp verdict.cpp
  USES yoke yoke_bsde yoke_cholesky yoke_fft yoke_hpl yoke_suite yoke_telemetry)
