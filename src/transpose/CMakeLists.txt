yoke_add_component(transpose
  arrays.cpp
  checks.cpp
  fibers.cpp
  known_order.cpp
  matrix.cpp
  mirror.cpp
  radix_sort.cpp
  tensor.cpp
  transpose.cpp
  triplets.cpp)
target_sources(yoke PRIVATE api.cpp)
target_link_libraries(yoke PRIVATE yoke_transpose)
