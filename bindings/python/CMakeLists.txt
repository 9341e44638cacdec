# The package `yoke`. It is built in python/ of the build tree, and installed only into a wheel.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/yoke)
nanobind_add_module(yoke_native STABLE_ABI NB_SUPPRESS_WARNINGS
  native/factor_uses.cpp
  native/fft.cpp
  native/finance.cpp
  native/module.cpp
  native/pricing.cpp
  native/shared_context.cpp
  native/solvers.cpp
  native/transpose.cpp
  ${PROJECT_SOURCE_DIR}/src/pricing/market.cpp
  ${PROJECT_SOURCE_DIR}/tools/io/amount.cpp
  ${PROJECT_SOURCE_DIR}/tools/io/control_codes.cpp
  ${PROJECT_SOURCE_DIR}/tools/io/records.cpp
  ${PROJECT_SOURCE_DIR}/tools/plot/chart.cpp
  ${PROJECT_SOURCE_DIR}/tools/plot/ladder.cpp
  ${PROJECT_SOURCE_DIR}/tools/io/formats/book_dates.cpp
  ${PROJECT_SOURCE_DIR}/tools/io/formats/book_row.cpp
  ${PROJECT_SOURCE_DIR}/tools/io/formats/book_terms.cpp
  ${PROJECT_SOURCE_DIR}/tools/io/formats/market_members.cpp
  ${PROJECT_SOURCE_DIR}/tools/io/formats/bsde_members.cpp
  ${PROJECT_SOURCE_DIR}/tools/io/lines.cpp)
yoke_configure_target(yoke_native)
target_link_libraries(yoke_native PRIVATE yoke yoke_core nlohmann_json::nlohmann_json)
set_target_properties(yoke_native PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/yoke yoke/*.py yoke/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/yoke/${source} ${package}/${source} SYMBOLIC)
endforeach()
add_custom_command(OUTPUT ${package}/_native.pyi DEPENDS yoke_native VERBATIM
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${package}/..
    ${Python_EXECUTABLE} -m nanobind.stubgen --quiet -m yoke._native -o ${package}/_native.pyi)
add_custom_target(yoke_python ALL DEPENDS ${package}/_native.pyi)

if(NOT SKBUILD)
  return()
endif()

# A wheel holds no symbolic links, so each library has only the name that it is loaded by.
set_property(TARGET yoke PROPERTY VERSION)
get_property(modules GLOBAL PROPERTY YOKE_MODULES)
set_target_properties(yoke_native PROPERTIES INSTALL_RPATH $ORIGIN/lib)
set_target_properties(yoke yoke_core PROPERTIES INSTALL_RPATH $ORIGIN)
set_target_properties(yoke_native yoke yoke_core ${modules} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS yoke_native DESTINATION yoke)
install(FILES ${package}/_native.pyi DESTINATION yoke)
install(TARGETS yoke yoke_core LIBRARY DESTINATION yoke/lib NAMELINK_SKIP)

if(modules)
  # NVIDIA's wheels come before the system's CUDA. Those of CUDA 12 have a folder each.
  set(wheels cu${CUDAToolkit_VERSION_MAJOR} cuda_runtime cuda_nvrtc cublas cufft cusolver)
  list(TRANSFORM wheels REPLACE ".+" "$ORIGIN/../../../nvidia/\\0/lib")
  set_property(TARGET ${modules} PROPERTY INSTALL_RPATH $ORIGIN/.. ${wheels})
  install(TARGETS ${modules} LIBRARY DESTINATION yoke/lib/yoke)
endif()
