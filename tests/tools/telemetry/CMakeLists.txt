yoke_add_test(telemetry sensors_test.cpp USES yoke_telemetry)

add_library(fake_nvml MODULE fake_nvml.cpp)
set_target_properties(fake_nvml PROPERTIES
  PREFIX "" OUTPUT_NAME fake-nvml LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-files)
add_dependencies(test-telemetry_program fake_nvml)
