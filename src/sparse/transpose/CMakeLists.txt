yoke_add_component(transpose
  arrays.cpp
  checks.cpp
  device_arrays.cpp
  distributed.cpp
  fibers.cpp
  gpu/fibers.cpp
  gpu/matrix_schedule.cpp
  gpu/reference_kernels.cpp
  gpu/sorter.cpp
  gpu/tensor_schedule.cpp
  gpu/trip.cpp
  host_arrays.cpp
  known_order.cpp
  matrix.cpp
  mirror.cpp
  placement.cpp
  portable/sorter.cpp
  portable/trip.cpp
  radix_sort.cpp
  row_blocks.cpp
  slabs.cpp
  tensor.cpp
  together.cpp
  transpose.cpp
  triplets.cpp
  USES yoke_comm)
yoke_embed_kernels(yoke_transpose portable/maps.cl portable/radix_sort.cl)
target_sources(yoke PRIVATE api.cpp distributed_api.cpp)
target_link_libraries(yoke PRIVATE yoke_transpose)

if(YOKE_HAS_CUDA)
  yoke_add_module(transpose-cuda
    cuda/count.cu cuda/kernels.cpp cuda/map.cu cuda/move.cu cuda/survey.cu
    USES CUDA::cudart)
endif()
