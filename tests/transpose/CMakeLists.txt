yoke_add_test(transpose api_test.cpp array_store.cpp devices_test.cpp
  distributed_test.cpp entries.cpp fibers_test.cpp opencl_test.cpp transpose_test.cpp
  PROPERTY_SOURCES api_properties.cpp USES yoke yoke_transpose)
