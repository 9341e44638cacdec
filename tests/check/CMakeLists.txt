yoke_add_test(check workloads_test.cpp USES yoke_check)
