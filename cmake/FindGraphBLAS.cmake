# SuiteSparse:GraphBLAS 7 or later, as yoke::peer_graphblas: for comparisons, never for the product.
find_path(GraphBLAS_INCLUDE_DIR GraphBLAS.h PATH_SUFFIXES suitesparse)
find_library(GraphBLAS_LIBRARY graphblas)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(GraphBLAS REQUIRED_VARS GraphBLAS_LIBRARY GraphBLAS_INCLUDE_DIR)
if(GraphBLAS_FOUND AND NOT TARGET yoke::peer_graphblas)
  add_library(yoke::peer_graphblas UNKNOWN IMPORTED)
  set_target_properties(yoke::peer_graphblas PROPERTIES
    IMPORTED_LOCATION ${GraphBLAS_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${GraphBLAS_INCLUDE_DIR})
endif()
