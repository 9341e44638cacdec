yoke_add_component(fft
  convolution.cpp
  cpu/complex.cpp
  cpu/engine.cpp
  cpu/kernels.cpp
  cpu/lengths.cpp
  cpu/real.cpp
  cpu/rough.cpp
  cpu/trigonometric.cpp
  job.cpp
  opencl/engine.cpp
  opencl/pass.cpp
  plan_cache.cpp
  repeats.cpp
  strided.cpp
  transform.cpp
  USES yoke::Highway)
yoke_embed_kernels(yoke_fft opencl/box.cl opencl/stockham.cl)
target_sources(yoke PRIVATE api.cpp)
target_link_libraries(yoke PRIVATE yoke_fft)

# The GPU's routes are host code, which the tests run on a simulated device.
yoke_add_component(fft_gpu gpu/convolver.cpp gpu/engine.cpp gpu/fused.cpp gpu/general.cpp)
if(YOKE_HAS_CUDA AND TARGET CUDA::cufft)
  yoke_add_module(fft-cuda
    cuda/convolve_double.cu cuda/convolve_float.cu cuda/cufft.cpp cuda/map.cu cuda/module.cpp
    USES yoke_fft_gpu CUDA::cudart CUDA::cufft)
endif()
