# Each of these folders has a function add_FOLDER(Catalog&). They run in this order.
set(folders
  bus
  device_memory
  latency
  max_flops
  overheads
  stream
  bfs
  fft
  gemm
  md
  md5
  neural_net
  reduction
  scan
  sort
  spmv
  stencil
  transposition
  triad
  qtc
  s3d
)

yoke_add_component(suite
  catalog.cpp ceilings.cpp data.cpp harness.cpp result.cpp runner.cpp shoc/keys.cpp
  shoc/table.cpp sparse_rows.cpp trials.cpp
  USES yoke yoke_comm yoke_fft yoke_gallery yoke_telemetry yoke_transpose
    yoke::Highway)
yoke_embed_kernels(yoke_suite flush.cl group_sums.cl)

# Under a launcher: how ranks run a benchmark at once, and the benchmarks that they run as one.
file(GLOB sources CONFIGURE_DEPENDS ranks/*.cpp joint/*.cpp)
target_sources(yoke_suite PRIVATE ${sources})

set(listing "")
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  file(GLOB kernels CONFIGURE_DEPENDS ${folder}/*.cl)
  target_sources(yoke_suite PRIVATE ${sources})
  yoke_embed_kernels(yoke_suite ${kernels})
  string(APPEND listing "YOKE_FOLDER(${folder})\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/suite/folders.inc CONTENT "@listing@" @ONLY)

if(yaml-cpp_FOUND)
  file(GLOB sources CONFIGURE_DEPENDS s3d/yaml/*.cpp)
  target_sources(yoke_suite PRIVATE ${sources})
  target_link_libraries(yoke_suite PRIVATE ${YAML_CPP_LIBRARIES})
  set_source_files_properties(s3d/reader.cpp PROPERTIES COMPILE_DEFINITIONS YOKE_HAS_YAML)
endif()

if(YOKE_HAS_CUDA)
  yoke_add_module(cub cuda/cub.cu cuda/primitives.cpp USES CUDA::cudart)
  yoke_add_module(gemm-cuda cuda/cublas.cpp USES CUDA::cudart CUDA::cublas)
endif()
if(OpenCL_FOUND AND CLBlast_FOUND)
  yoke_add_module(gemm-opencl opencl/clblast.cpp USES OpenCL::OpenCL clblast)
endif()
