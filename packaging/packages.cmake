# `cpack` in the build folder makes a tarball and, where Debian's tools are, a .deb.

set(CPACK_GENERATOR TGZ)
find_program(YOKE_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(YOKE_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_CONTACT "The yoke project" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_FILE_NAME yoke-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION "Dense LU and Linpack, sparse Cholesky with a drop-in cholmod.h, sparse
transposition, FFTs, option pricing, and SHOC's benchmarks.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian-dependencies.cmake)
if(YOKE_HAS_CUDA)
  # By NVIDIA's names for the packages, or else Debian's.
  set(major ${CUDAToolkit_VERSION_MAJOR})
  set(release ${major}-${CUDAToolkit_VERSION_MINOR})
  list(APPEND suggested
    "cuda-cudart-${release} | libcudart${major}" "libcublas-${release} | libcublas${major}"
    "libcufft-${release}" "cuda-nvrtc-${release} | libnvrtc${major}")
endif()
if(OpenCL_FOUND)
  list(APPEND suggested ocl-icd-libopencl1 opencl-icd libclblast1)
endif()
if(MPI_FOUND)
  list(APPEND suggested mpi-default-bin)
endif()
if(TARGET yoke_module_nccl)
  list(APPEND suggested libnccl2)
endif()
list(JOIN suggested ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)

include(CPack)
