# Also a project of its own, against an installed yoke:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-examples
cmake_minimum_required(VERSION 3.22)
project(yoke_examples LANGUAGES C CXX)
if(NOT TARGET yoke::yoke)
  find_package(yoke 0.1 REQUIRED)
endif()

add_executable(example-dense-lu dense_lu.cpp)
target_link_libraries(example-dense-lu PRIVATE yoke::yoke)

add_executable(example-sparse-cholesky sparse_cholesky.cpp)
target_link_libraries(example-sparse-cholesky PRIVATE yoke::yoke)

add_executable(example-sparse-solver sparse_solver.cpp)
target_link_libraries(example-sparse-solver PRIVATE yoke::yoke)

add_executable(example-pricing pricing.cpp)
target_link_libraries(example-pricing PRIVATE yoke::yoke)

add_executable(example-cholmod cholmod_solve.c)
target_link_libraries(example-cholmod PRIVATE yoke::cholmod)

add_executable(example-fft fft.cpp)
target_link_libraries(example-fft PRIVATE yoke::yoke)
