yoke_add_test(bsde
  book_test.cpp bsde_command_test.cpp equation_test.cpp formula_test.cpp price_command_test.cpp
  price_ranks_test.cpp pricing_test.cpp sweep_test.cpp
  PROPERTY_SOURCES book_property_test.cpp formula_property_test.cpp
  USES yoke_bsde yoke_cli)
add_dependencies(test-bsde_program yoke_program)
yoke_copy_test_files(${PROJECT_SOURCE_DIR}/examples/bsde)
