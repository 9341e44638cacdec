yoke_add_test(bsde bsde_command_test.cpp equation_test.cpp formula_test.cpp
  forward_formulas_test.cpp hard_equations_test.cpp random_equations_test.cpp regression_test.cpp
  PROPERTY_SOURCES formula_property_test.cpp
  USES yoke_cli yoke_finance_files)
add_dependencies(test-bsde_program yoke_program)
yoke_copy_test_files(${PROJECT_SOURCE_DIR}/examples/bsde)
