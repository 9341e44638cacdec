yoke_add_component(hpl
  dat_reader.cpp
  dat_runs.cpp
  dat_scanner.cpp
  dat_writer.cpp
  energy.cpp
  generator.cpp
  linpack.cpp
  memory_plan.cpp
  mxp/kernels.cpp
  mxp/methods.cpp
  mxp/refinement.cpp
  mxp/report.cpp
  mxp/solver.cpp
  netlib_preamble.cpp
  netlib_report.cpp
  plan.cpp
  verify.cpp
  USES yoke_cli yoke_lu yoke_telemetry)

if(YOKE_HAS_CUDA)
  yoke_add_module(hpl-cuda cuda/generate.cu cuda/halves.cu cuda/module.cpp cuda/solve.cu
    cuda/unpivoted_strip.cu USES CUDA::cudart CUDA::cublas)
endif()
