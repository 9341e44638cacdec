yoke_add_component(lu
  balance.cpp
  cpu/emulation.cpp
  cpu/kernels.cpp
  cpu/shared_strips.cpp
  cpu_share.cpp
  dense.cpp
  emulation/moduli.cpp
  emulation/product.cpp
  factorization.cpp
  factors.cpp
  job.cpp
  kernels.cpp
  methods.cpp
  out_of_core.cpp
  panel.cpp
  panel_factorizer.cpp
  pivot_search.cpp
  row_exchange.cpp
  scaling.cpp
  solver.cpp
  substitution.cpp
  trailing_update.cpp
  tuning.cpp
  updater.cpp
  verification.cpp
  USES yoke_comm)
target_sources(yoke PRIVATE api.cpp)
target_link_libraries(yoke PRIVATE yoke_lu)

if(YOKE_HAS_CUDA)
  yoke_add_module(lu-cuda cuda/cluster_strip.cu cuda/emulation.cu cuda/entries.cu cuda/kernels.cpp
    cuda/measure.cu cuda/move.cu cuda/plain_strip.cu cuda/shared_strip.cu cuda/shared_strips.cpp
    cuda/solve.cu cuda/strip.cu cuda/strips.cpp USES CUDA::cudart CUDA::cublas)
endif()
