target_sources(yoke_core PRIVATE
  context_state.cpp
  cpu_info.cpp
  cuda_backend.cpp
  host_device.cpp
  module.cpp
  opencl_backend.cpp
  operand.cpp
  placement.cpp
  program.cpp
  staging.cpp
  step_log.cpp
  task_device.cpp)
target_link_libraries(yoke_core PRIVATE PkgConfig::hwloc)
yoke_embed_kernels(yoke_core cuda_opencl_compat.cl)
target_sources(yoke PRIVATE context.cpp)

if(YOKE_HAS_CUDA)
  yoke_add_module(cuda cuda/backend.cpp cuda/device.cpp USES CUDA::cudart ${CMAKE_DL_LIBS})
  list(JOIN CMAKE_CUDA_ARCHITECTURES "," architectures)
  target_compile_definitions(yoke_module_cuda PRIVATE YOKE_CUDA_ARCHITECTURES="${architectures}")
endif()
if(YOKE_HAS_CUDA AND TARGET CUDA::nvrtc)
  yoke_add_module(runtime-cuda cuda/runtime.cpp USES CUDA::cudart CUDA::nvrtc ${CMAKE_DL_LIBS})
endif()

if(OpenCL_FOUND)
  yoke_add_module(opencl opencl/backend.cpp opencl/device.cpp opencl/queue.cpp USES OpenCL::OpenCL)
  yoke_add_module(runtime-opencl opencl/binaries.cpp opencl/runtime.cpp USES OpenCL::OpenCL)
endif()
