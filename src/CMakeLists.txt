# core and device, shared by the libraries, the programs and the modules. Its interface is private,
# so each release has a name of its own for it.
add_library(yoke_core SHARED)
yoke_configure_target(yoke_core)
set_target_properties(yoke_core PROPERTIES
  OUTPUT_NAME yoke-core EXPORT_NAME private_core VERSION ${PROJECT_VERSION})
target_link_libraries(yoke_core PUBLIC $<BUILD_INTERFACE:fmt::fmt> $<BUILD_INTERFACE:Threads::Threads>)
yoke_allow_sysroot(yoke_core)

# The library that users link: each capability adds the file that implements its public header.
yoke_add_library(yoke yoke
  EXPORTS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map HEADERS ${PROJECT_SOURCE_DIR}/include)
target_compile_features(yoke PUBLIC cxx_std_20)

# Each folder may use only those before it.
foreach(folder core device comm sparse/matrix sparse/transpose sparse/ordering sparse/symbolic
    sparse/numeric dense fft pricing bsde)
  add_subdirectory(${folder})
endforeach()
