yoke_add_test(pricing
  book_test.cpp price_command_test.cpp price_ranks_test.cpp pricing_test.cpp promise_test.cpp
  sweep_test.cpp
  PROPERTY_SOURCES book_property_test.cpp
  USES yoke_bsde yoke_cli)
add_dependencies(test-pricing_program yoke_program)
