yoke_add_test(burn burner_test.cpp command_test.cpp findings_test.cpp
  USES yoke_burn nlohmann_json::nlohmann_json)
add_dependencies(test-burn_program yoke_program)
