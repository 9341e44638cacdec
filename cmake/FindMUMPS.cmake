# MUMPS without MPI, real and complex, as yoke::peer_mumps. Only bench/ may use it, by dlopen.
find_path(MUMPS_INCLUDE_DIR dmumps_c.h)
find_library(MUMPS_REAL_LIBRARY dmumps_seq)
find_library(MUMPS_COMPLEX_LIBRARY zmumps_seq)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(MUMPS
  REQUIRED_VARS MUMPS_REAL_LIBRARY MUMPS_COMPLEX_LIBRARY MUMPS_INCLUDE_DIR)
if(MUMPS_FOUND AND NOT TARGET yoke::peer_mumps)
  add_library(yoke::peer_mumps INTERFACE IMPORTED)
  target_include_directories(yoke::peer_mumps INTERFACE ${MUMPS_INCLUDE_DIR})
  target_compile_definitions(yoke::peer_mumps INTERFACE
    MUMPS_REAL_LIBRARY="${MUMPS_REAL_LIBRARY}" MUMPS_COMPLEX_LIBRARY="${MUMPS_COMPLEX_LIBRARY}")
  target_link_libraries(yoke::peer_mumps INTERFACE ${CMAKE_DL_LIBS})
endif()
