yoke_add_script_tests(Scripts run_test.sh)
set_tests_properties(${script_tests} PROPERTIES TIMEOUT 60)
yoke_add_script_tests(Layers layers_test.sh)
