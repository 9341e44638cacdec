yoke_add_component(numeric
  arguments.cpp
  condition.cpp
  cpu/dense.cpp
  cpu/engine.cpp
  cpu/schedule.cpp
  cpu/sweep_schedule.cpp
  extended.cpp
  factor.cpp
  gpu/assembly.cpp
  gpu/budget.cpp
  gpu/engine.cpp
  gpu/launch_builder.cpp
  gpu/plan.cpp
  hermitian.cpp
  placed_analysis.cpp
  refinement.cpp
  simplicial.cpp
  solver.cpp
  supernodal.cpp
  updown.cpp
  verification.cpp
  USES yoke_symbolic BLAS::BLAS)
# Double-double arithmetic relies on each operation being rounded.
set_source_files_properties(extended.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
target_sources(yoke PRIVATE api.cpp)
target_link_libraries(yoke PRIVATE yoke_numeric)

if(YOKE_HAS_CUDA)
  yoke_add_module(cholesky-cuda
    cuda/assemble.cu cuda/inspect.cu cuda/kernels.cpp cuda/products.cu cuda/strips.cu cuda/sweep.cu
    USES CUDA::cudart CUDA::cublas)
endif()
