# QuantLib 1.30 or later, as yoke::peer_quantlib: for comparisons, never for the product.
find_path(QuantLib_INCLUDE_DIR ql/instruments/equitytotalreturnswap.hpp)  # new in 1.30
find_library(QuantLib_LIBRARY QuantLib)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(QuantLib REQUIRED_VARS QuantLib_LIBRARY QuantLib_INCLUDE_DIR)
if(QuantLib_FOUND AND NOT TARGET yoke::peer_quantlib)
  add_library(yoke::peer_quantlib UNKNOWN IMPORTED)
  set_target_properties(yoke::peer_quantlib PROPERTIES
    IMPORTED_LOCATION ${QuantLib_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${QuantLib_INCLUDE_DIR})
endif()
