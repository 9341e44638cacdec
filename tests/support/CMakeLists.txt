yoke_add_component(test_support
  devices.cpp
  files.cpp
  matrices.cpp
  plain_sparse_kernels.cpp
  plain_transpose_kernels.cpp
  program.cpp
  simulated_device.cpp
  thread_ranks.cpp
  USES yoke_numeric GTest::gtest GTest::gmock)
target_include_directories(yoke_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
add_dependencies(yoke_test_support yoke)
