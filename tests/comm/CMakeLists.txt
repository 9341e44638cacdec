yoke_add_test(comm group_test.cpp seating_test.cpp world_test.cpp)
