# With CHOLMOD_DIR set to this folder, find_package(CHOLMOD) gives yoke's under SuiteSparse's name.
include(${CMAKE_CURRENT_LIST_DIR}/../cmake/yoke/yoke-config.cmake)
if(NOT TARGET SuiteSparse::CHOLMOD)
  add_library(SuiteSparse::CHOLMOD INTERFACE IMPORTED)
  target_link_libraries(SuiteSparse::CHOLMOD INTERFACE yoke::cholmod)
endif()
