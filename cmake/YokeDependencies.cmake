# What the library and the programs need. Nothing is downloaded: scripts/dependencies.txt says which
# packages provide these, and scripts/probe includes this file to learn which ones to install.

# CMake's names for the libraries that YOKE_BLAS can ask for.
set(yoke_blas_vendor_OpenBLAS OpenBLAS)
set(yoke_blas_vendor_MKL Intel10_64_dyn)
set(yoke_blas_vendor_BLIS FLAME)
set(yoke_blas_vendor_Generic All)

# Defines BLAS::BLAS and yoke::LAPACK, both with 32-bit integers, and sets BLAS_FOUND if it could.
function(yoke_find_blas_and_lapack)
  if(NOT YOKE_BLAS STREQUAL AUTO)
    set(candidates ${YOKE_BLAS})
  elseif(DEFINED ENV{MKLROOT})
    set(candidates MKL OpenBLAS BLIS Generic)
  else()
    set(candidates OpenBLAS MKL BLIS Generic)
  endif()

  set(BLA_SIZEOF_INTEGER 4)
  foreach(candidate IN LISTS candidates)
    if(NOT DEFINED yoke_blas_vendor_${candidate})
      message(FATAL_ERROR "YOKE_BLAS is '${candidate}'; use AUTO, OpenBLAS, MKL, BLIS or Generic")
    endif()
    set(BLA_VENDOR ${yoke_blas_vendor_${candidate}})
    find_package(BLAS QUIET)
    if(BLAS_FOUND)
      break()
    endif()
  endforeach()

  set(found OFF)
  if(BLAS_FOUND)
    yoke_find_lapack(lapack)
    if(lapack)
      set(found ON)
      add_library(yoke::LAPACK INTERFACE IMPORTED)
      # BLAS comes first, so that its routines win over any that the LAPACK library brings along.
      set(libraries ${BLAS_LIBRARIES} ${lapack})
      target_link_libraries(yoke::LAPACK INTERFACE ${libraries})
      list(REMOVE_DUPLICATES libraries)
      list(JOIN libraries " " libraries)
      message(STATUS "BLAS: ${libraries}")
    endif()
  endif()
  set(BLAS_FOUND ${found} PARENT_SCOPE)
  set(BLAS_LIBRARIES ${BLAS_LIBRARIES} PARENT_SCOPE)
endfunction()

# The BLAS itself if it holds LAPACK too, or else a library of its own. FindLAPACK will not do: it
# pairs BLIS only with libFLAME, or else chooses the BLAS afresh.
function(yoke_find_lapack result)
  include(CheckFunctionExists)
  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_REQUIRED_LIBRARIES ${BLAS_LINKER_FLAGS} ${BLAS_LIBRARIES})
  string(MD5 id "${BLAS_LIBRARIES}")  # the answer is cached, and YOKE_BLAS may change
  check_function_exists(dgetrf_ yoke_lapack_in_${id})
  if(yoke_lapack_in_${id})
    set(${result} ${BLAS_LIBRARIES} PARENT_SCOPE)
  else()
    find_library(YOKE_LAPACK_LIBRARY NAMES flame lapack NAMES_PER_DIR PATHS ENV LD_LIBRARY_PATH)
    set(${result} ${YOKE_LAPACK_LIBRARY} PARENT_SCOPE)
  endif()
endfunction()

# Debian ships mpicxx with the launcher, and the headers apart. On such an MPI, FindMPI stops CMake
# rather than report that it found none.
function(yoke_check_mpi_lacks_headers result)
  set(${result} OFF PARENT_SCOPE)
  find_program(yoke_wrapper NAMES ${MPI_CXX_COMPILER} mpicxx NO_CACHE
    HINTS ${MPI_HOME} ENV MPI_HOME ENV I_MPI_ROOT PATH_SUFFIXES bin)
  execute_process(COMMAND ${yoke_wrapper} -show OUTPUT_VARIABLE command ERROR_QUIET)
  separate_arguments(folders UNIX_COMMAND "${command}")
  list(FILTER folders INCLUDE REGEX "^-I.")
  list(TRANSFORM folders REPLACE "^-I" "")
  find_file(yoke_header mpi.h PATHS ${folders} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
  if(folders AND NOT yoke_header)
    message(STATUS "No usable MPI: ${yoke_wrapper} has no mpi.h")
    set(${result} ON PARENT_SCOPE)
  endif()
endfunction()

find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(PkgConfig REQUIRED)

# Not REQUIRED, so that one message can name all that are missing.
find_package(ZLIB QUIET)
find_package(fmt 8 QUIET)
find_package(FastFloat QUIET)
pkg_check_modules(hwloc QUIET IMPORTED_TARGET hwloc>=2)
pkg_check_modules(Highway QUIET IMPORTED_TARGET libhwy>=1.0.3)
set(yoke_needed ZLIB fmt FastFloat hwloc Highway)
if(YOKE_TESTS OR YOKE_BENCH OR YOKE_PROBING)  # as an independent answer, and as a peer
  yoke_find_blas_and_lapack()
  list(APPEND yoke_needed BLAS)
endif()
if(YOKE_PROGRAMS OR YOKE_PYTHON OR YOKE_PROBING)
  find_package(nlohmann_json 3.10 QUIET)
  list(APPEND yoke_needed nlohmann_json)
endif()
if(YOKE_PROGRAMS OR YOKE_PROBING)
  find_package(CLI11 2 QUIET)
  find_package(LibArchive 3.4 QUIET)
  find_package(ICU QUIET COMPONENTS uc)
  pkg_check_modules(SndFile QUIET IMPORTED_TARGET sndfile)
  list(APPEND yoke_needed CLI11 LibArchive ICU SndFile)
endif()

# Without one of these, only that ordering is missing.
find_package(AMD QUIET)
find_package(METIS QUIET)

# Without these there is no OpenCL back end, no tuned GEMM for it, and no mechanism but our own.
find_package(OpenCL 1.2 QUIET)
find_package(CLBlast QUIET)
find_package(yaml-cpp QUIET)

# Whichever MPI has its compiler on the PATH. Without one, yoke runs as one process.
set(MPI_FOUND OFF)
yoke_check_mpi_lacks_headers(yoke_mpi_lacks_headers)
if(NOT yoke_mpi_lacks_headers)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3 QUIET COMPONENTS CXX)
endif()

set(yoke_missing "")
foreach(package IN LISTS yoke_needed)
  if(NOT ${package}_FOUND)
    list(APPEND yoke_missing ${package})
  endif()
endforeach()
if(yoke_missing AND NOT YOKE_PROBING)
  list(TRANSFORM yoke_missing REPLACE "^BLAS$" "a BLAS with LAPACK (YOKE_BLAS is ${YOKE_BLAS})")
  list(JOIN yoke_missing ", " yoke_missing)
  message(FATAL_ERROR "Missing or too old: ${yoke_missing}. docs/building.md lists the packages; "
    "for those in other places, set CMAKE_PREFIX_PATH.")
endif()

# Highway, with code for the compiler's baseline, SSE4, AVX2, AVX-512 and NEON. Each further target
# would be one more copy of every kernel.
if(Highway_FOUND)
  add_library(yoke::Highway INTERFACE IMPORTED)
  target_link_libraries(yoke::Highway INTERFACE PkgConfig::Highway)
  target_compile_definitions(yoke::Highway INTERFACE
    "HWY_DISABLED_TARGETS=(~(HWY_BASELINE_TARGETS|HWY_SSE4|HWY_AVX2|HWY_AVX3|HWY_NEON))")
endif()
