yoke_add_test(device architectures_test.cpp discovery_test.cpp placement_test.cpp program_test.cpp
  queue_test.cpp staging_test.cpp USES yoke::Highway)
