target_sources(yoke_core PRIVATE
  backoff.cpp host_limits.cpp ledger.cpp numbers.cpp pages.cpp parallel_phase.cpp product.cpp
  short_slice.cpp streaming_copy.cpp text.cpp thread_pool.cpp triangular.cpp units.cpp
  vector_kernels.cpp version.cpp)
set_source_files_properties(version.cpp TARGET_DIRECTORY yoke_core
  PROPERTIES COMPILE_DEFINITIONS YOKE_VERSION="${PROJECT_VERSION}")
target_link_libraries(yoke_core
  PUBLIC $<BUILD_INTERFACE:OpenMP::OpenMP_CXX> $<BUILD_INTERFACE:FastFloat::fast_float>
  PRIVATE yoke::Highway ${CMAKE_DL_LIBS})
