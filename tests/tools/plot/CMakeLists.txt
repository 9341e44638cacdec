yoke_add_test(plot spy_test.cpp USES yoke_plot)
