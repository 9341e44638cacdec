yoke_add_test(lu dense_test.cpp emulation_test.cpp grid_test.cpp host_test.cpp kernels_test.cpp
  scalars_test.cpp schedule_test.cpp shared_strips_test.cpp verification_test.cpp USES yoke yoke_lu)

# A program with CUDA code of its own, as a user's would have.
if(YOKE_HAS_CUDA)
  yoke_add_test(lu-cuda-client cuda_client_test.cpp USES yoke CUDA::cudart)
endif()
