yoke_add_component(cholesky
  accuracy.cpp
  amalgamation.cpp
  analysis.cpp
  choice.cpp
  column_counts.cpp
  cpu/dense.cpp
  cpu/engine.cpp
  cpu/schedule.cpp
  cpu/sweep_schedule.cpp
  gpu/assembly.cpp
  gpu/budget.cpp
  gpu/engine.cpp
  gpu/kernels.cpp
  gpu/launch_builder.cpp
  gpu/plan.cpp
  matrix.cpp
  rows.cpp
  solver.cpp
  symbolic.cpp
  tree.cpp
  updown.cpp
  USES yoke_ordering yoke_transpose BLAS::BLAS)
target_sources(yoke PRIVATE api.cpp)
target_link_libraries(yoke PRIVATE yoke_cholesky)

if(YOKE_HAS_CUDA)
  yoke_add_module(cholesky-cuda
    cuda/assemble.cu cuda/kernels.cpp cuda/products.cu cuda/strips.cu cuda/sweep.cu
    USES CUDA::cudart CUDA::cublas)
endif()
