yoke_add_component(fft
  convolution.cpp
  cpu/columns.cpp
  cpu/complex.cpp
  cpu/engine.cpp
  cpu/kernels.cpp
  cpu/lengths.cpp
  cpu/long_line.cpp
  cpu/real.cpp
  cpu/rough.cpp
  cpu/short_lines.cpp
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
yoke_add_component(fft_gpu
  gpu/axes.cpp
  gpu/by_transforms.cpp
  gpu/engine.cpp
  gpu/line_passes.cpp
  gpu/method.cpp
  gpu/packing.cpp
  gpu/pass_list.cpp
  gpu/passes.cpp
  gpu/phases.cpp
  gpu/tile.cpp)
if(YOKE_HAS_CUDA AND TARGET CUDA::cufft AND TARGET CUDA::nvrtc)
  yoke_add_component(fft_compiler cuda/compiler.cpp USES CUDA::cudart CUDA::nvrtc ${CMAKE_DL_LIBS})
  yoke_embed_headers(yoke_fft_compiler core/host_and_device.hpp device/cuda/prefetch.cuh
    fft/cuda/block.cuh fft/gpu/butterflies.hpp fft/gpu/pass.hpp fft/gpu/side.hpp)
  yoke_add_module(fft-cuda cuda/cufft.cpp cuda/map.cu cuda/module.cpp cuda/pass.cu
    USES yoke_fft_gpu yoke_fft_compiler CUDA::cudart CUDA::cufft CUDA::nvrtc)
endif()
