yoke_add_component(check
  causes.cpp
  ceilings.cpp
  check.cpp
  context.cpp
  expectation.cpp
  fft.cpp
  hardware.cpp
  linpack.cpp
  pricing.cpp
  runner.cpp
  sparse.cpp
  suite_tests.cpp
  transposed_matrix.cpp
  verdict.cpp
  USES yoke yoke_fft yoke_hpl yoke_numeric yoke_pricing yoke_suite yoke_telemetry yoke_verify)
add_subdirectory(node)
