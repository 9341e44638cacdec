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

add_executable(example-c solve_and_transform.c)
target_link_libraries(example-c PRIVATE yoke::c)

# yoke's own build needs no Fortran compiler, and looks for none.
if(PROJECT_IS_TOP_LEVEL)
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
    add_executable(example-fortran solve_and_transform.f90)
    target_link_libraries(example-fortran PRIVATE yoke::fortran)
  endif()
endif()
