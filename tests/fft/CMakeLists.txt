yoke_add_test(fft emulated_kernels.cpp example.cpp gpu_passes_test.cpp gpu_routes_test.cpp
  lengths_test.cpp opencl_test.cpp plan_test.cpp reference.cpp wide_packs.cpp
  PROPERTY_SOURCES layout_properties.cpp USES yoke yoke_fft yoke_fft_gpu)
if(TARGET yoke_fft_compiler)
  target_sources(test-fft_program PRIVATE gpu_compiler_test.cpp)
  target_link_libraries(test-fft_program PRIVATE yoke_fft_compiler)
endif()
