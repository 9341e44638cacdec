yoke_add_test(pricing
  book_test.cpp desk_command_test.cpp desk_test.cpp implied_test.cpp market_test.cpp
  price_command_test.cpp price_ranks_test.cpp pricing_test.cpp promise_test.cpp
  sweep_test.cpp
  PROPERTY_SOURCES book_property_test.cpp
  USES yoke_cli yoke_finance_files)
add_dependencies(test-pricing_program yoke_program)
