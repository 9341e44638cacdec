# Writes to missing.txt those of the packages in NAMES that the build would not find.
cmake_minimum_required(VERSION 3.22)
project(yoke_probe LANGUAGES C CXX)

set(YOKE_BLAS AUTO CACHE STRING "As in the build")
set(YOKE_CUDA AUTO CACHE STRING "As in the build")
set(YOKE_PROBING ON)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/../../cmake)
include(YokeDependencies)

# A plain libblas in the system's folders is the reference code, tens of times slower than OpenBLAS.
set(TunedBLAS_FOUND ON)
if(NOT YOKE_BLAS STREQUAL AUTO)
  set(BLAS_FOUND ON)  # installing OpenBLAS would not help; the build says what is wrong
elseif(NOT BLAS_FOUND OR BLAS_LIBRARIES MATCHES "^/(usr/)?lib[^;]*/libblas\\.")
  set(TunedBLAS_FOUND OFF)
endif()

set(CUDA_FOUND ON)
if(CUDA IN_LIST NAMES AND YOKE_CUDA)
  set(YOKE_CUDA AUTO)
  unset(ENV{CUDAARCHS})  # a mistake in it is no reason to fetch a toolkit
  include(YokeCuda)
  set(CUDA_FOUND ${YOKE_HAS_CUDA})
endif()

find_package(GTest QUIET)
set(GMock_FOUND OFF)
if(TARGET GTest::gmock)
  set(GMock_FOUND ON)
endif()

set(missing "")
foreach(name IN LISTS NAMES)
  if(NOT DEFINED ${name}_FOUND)
    find_package(${name} QUIET)
  endif()
  if(NOT ${name}_FOUND)
    string(APPEND missing "${name}\n")
  endif()
endforeach()
file(WRITE ${PROJECT_BINARY_DIR}/missing.txt "${missing}")
