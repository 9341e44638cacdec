yoke_add_test(check command_test.cpp node_test.cpp verdict_test.cpp workloads_test.cpp
  USES yoke_node_check)
yoke_add_program(test-simulated-node simulated_node.cpp USES yoke_node_check yoke_test_support)
add_dependencies(test-check_program test-simulated-node_program yoke_program)
