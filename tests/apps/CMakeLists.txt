yoke_add_test(apps contract_test.cpp fft_test.cpp files_test.cpp hpl_test.cpp ranks_test.cpp
  solve_test.cpp transpose_ranks_test.cpp transpose_test.cpp xhpl_test.cpp
  USES yoke_check yoke_hpl nlohmann_json::nlohmann_json)
add_dependencies(test-apps_program yoke_program xhpl_program)
yoke_copy_test_files(${CMAKE_CURRENT_SOURCE_DIR}/systems)
