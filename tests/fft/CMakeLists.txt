yoke_add_test(fft emulated_kernels.cpp example.cpp gpu_routes_test.cpp
  lengths_test.cpp opencl_test.cpp plan_test.cpp reference.cpp wide_packs.cpp
  PROPERTY_SOURCES layout_properties.cpp USES yoke yoke_fft yoke_fft_gpu)
