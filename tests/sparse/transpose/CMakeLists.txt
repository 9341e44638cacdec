yoke_add_test(transpose api_test.cpp array_store.cpp devices_test.cpp
  distributed_test.cpp entries.cpp fibers_test.cpp gpu_sort_test.cpp opencl_test.cpp transpose_test.cpp
  parts_test.cpp
  PROPERTY_SOURCES api_properties.cpp USES yoke yoke_transpose)

# A program with MPI calls of its own, as a user's would have.
if(MPI_FOUND)
  yoke_add_program(mpi-client mpi_client.cpp USES yoke GTest::gmock MPI::MPI_CXX)
  add_dependencies(test-transpose_program mpi-client_program)
endif()
