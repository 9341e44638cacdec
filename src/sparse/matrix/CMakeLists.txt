yoke_add_component(matrix
  pattern.cpp
  transposed_triangle.cpp
  triplets.cpp)
