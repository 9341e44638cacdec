yoke_add_component(transpose
  arrays.cpp
  checks.cpp
  device_arrays.cpp
  distributed.cpp
  fibers.cpp
  gpu/fibers.cpp
  gpu/matrix_schedule.cpp
  gpu/sorter.cpp
  gpu/staged.cpp
  gpu/tensor_schedule.cpp
  host_arrays.cpp
  hybrid.cpp
  known_order.cpp
  masks.cpp
  matrix.cpp
  matrix_parts.cpp
  opencl/sorter.cpp
  opencl/staged.cpp
  placement.cpp
  radix_sort.cpp
  row_blocks.cpp
  selector.cpp
  tensor.cpp
  tensor_parts.cpp
  transpose.cpp
  USES yoke_comm yoke_matrix yoke::Highway)
yoke_embed_kernels(yoke_transpose opencl/maps.cl opencl/radix_sort.cl)
target_sources(yoke PRIVATE api.cpp distributed_api.cpp)
target_link_libraries(yoke PRIVATE yoke_transpose)

if(YOKE_HAS_CUDA)
  yoke_add_module(transpose-cuda
    cuda/batches.cu cuda/count.cu cuda/kernels.cpp cuda/map.cu cuda/merge.cu cuda/move.cu
    cuda/pieces.cu cuda/split.cu cuda/survey.cu cuda/symmetric.cu
    USES CUDA::cudart)
endif()
