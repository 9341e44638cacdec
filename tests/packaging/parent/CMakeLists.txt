# A user's project that takes yoke from the git repository URL, at the commit TAG.
cmake_minimum_required(VERSION 3.22)
project(parent LANGUAGES C CXX)
enable_testing()

# Names that yoke's own search for a BLAS must not collide with.
add_library(LAPACK::LAPACK INTERFACE IMPORTED)

include(FetchContent)
FetchContent_Declare(yoke GIT_REPOSITORY ${URL} GIT_TAG ${TAG})
FetchContent_MakeAvailable(yoke)

add_executable(app ${yoke_SOURCE_DIR}/examples/dense_lu.cpp)
target_link_libraries(app PRIVATE yoke::yoke)
add_executable(c-app ${yoke_SOURCE_DIR}/examples/cholmod_solve.c)
target_link_libraries(c-app PRIVATE yoke::cholmod)
