# The only targets that link the libraries that yoke is compared with.
yoke_add_program(time-dense-solver lu/scalars.cpp USES yoke yoke_core)
yoke_add_program(compare-lu lu/main.cpp lu/lapack.cpp USES yoke yoke_check yoke::LAPACK)
if(YOKE_HAS_CUDA AND TARGET CUDA::cusolver)
  target_sources(compare-lu_program PRIVATE lu/cusolver.cpp)
  target_compile_definitions(compare-lu_program PRIVATE YOKE_BENCH_CUSOLVER)
  target_link_libraries(compare-lu_program PRIVATE CUDA::cusolver CUDA::cudart)
endif()

if(YOKE_HAS_CUDA)
  yoke_add_program(compare-hpl-host hpl/host.cpp USES yoke yoke_hpl)
  yoke_add_program(compare-hpl-transports hpl/transports.cpp USES yoke_hpl)
  yoke_add_program(time-emulated-product lu/emulation.cpp USES yoke_hpl)
  # Its ranks are threads, as the tests' are.
  find_package(GTest QUIET)
  if(GTest_FOUND)
    yoke_add_program(time-hpl-panel hpl/panel.cpp ../tests/support/thread_ranks.cpp
      USES yoke_hpl GTest::gtest)
    target_include_directories(time-hpl-panel_program PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  endif()
endif()

# read/compare.py runs this beside SciPy.
yoke_add_program(time-read read/main.cpp USES yoke_gallery)

if(YOKE_HAS_CUDA AND TARGET CUDA::cusparse)
  yoke_add_program(compare-transpose-gpu transpose/gpu.cpp transpose/gpu_kernels.cu
    USES yoke yoke_gallery CUDA::cusparse CUDA::cudart)
  yoke_add_program(compare-spmv suite/spmv.cpp USES yoke_suite CUDA::cusparse CUDA::cudart)
endif()
yoke_add_program(compare-transpose-placement transpose/placement.cpp USES yoke yoke_gallery)

# transpose/cpu_peers.py runs these beside SciPy.
find_package(Eigen3 QUIET NO_MODULE)
if(Eigen3_FOUND)
  yoke_add_program(time-transpose transpose/cpu.cpp USES yoke yoke_gallery Eigen3::Eigen)
endif()
find_package(GraphBLAS QUIET)
if(GraphBLAS_FOUND)
  yoke_add_program(time-transpose-graphblas transpose/graphblas.cpp
    USES yoke_gallery yoke::peer_graphblas)
endif()

find_package(FFTW QUIET)
if(FFTW_FOUND)
  yoke_add_program(compare-fft fft/cpu.cpp USES yoke yoke_fft yoke::peer_fftw ${CMAKE_DL_LIBS})
endif()

if(YOKE_HAS_CUDA AND TARGET CUDA::cufft)
  yoke_add_program(compare-fft-gpu fft/gpu.cpp fft/gpu_kernels.cu
    USES yoke yoke_gallery CUDA::cufft CUDA::cudart)
endif()

# python/peers.py loads this.
add_library(time-calls MODULE python/calls.cpp)
yoke_configure_target(time-calls)
target_link_libraries(time-calls PRIVATE yoke yoke_core)

yoke_add_program(time-checks cholesky/checks.cpp USES yoke yoke_gallery)
yoke_add_program(time-busy-cores cholesky/busy_cores.cpp USES yoke yoke_gallery)

if(METIS_FOUND)
  yoke_add_program(compare-metis cholesky/metis.cpp USES yoke yoke_numeric yoke_gallery)
endif()

find_package(CHOLMOD QUIET)
if(CHOLMOD_FOUND)
  yoke_add_program(compare-cholmod cholesky/cholmod.cpp USES yoke yoke_gallery yoke_hpl yoke::peer_cholmod
    BLAS::BLAS)
  add_subdirectory(cholmod_client)
  find_library(SPQR_LIBRARY spqr)
  if(SPQR_LIBRARY)
    yoke_add_program(compare-spqr factor_uses/spqr.cpp
      USES yoke yoke_gallery yoke::peer_cholmod ${SPQR_LIBRARY})
  endif()
endif()

find_path(CUDSS_INCLUDE_DIR cudss.h)
find_library(CUDSS_LIBRARY NAMES libcudss.so.1 cudss)
if(YOKE_HAS_CUDA AND CUDSS_INCLUDE_DIR AND CUDSS_LIBRARY)
  add_library(peer_cudss INTERFACE)
  target_include_directories(peer_cudss SYSTEM INTERFACE ${CUDSS_INCLUDE_DIR})
  target_link_libraries(peer_cudss INTERFACE ${CUDSS_LIBRARY} CUDA::cublas CUDA::cudart ${CMAKE_DL_LIBS})
  yoke_add_program(compare-cudss cholesky/cudss.cpp USES yoke yoke_gallery peer_cudss)
  yoke_add_program(compare-cudss-general general/cudss.cpp USES yoke yoke_gallery peer_cudss)
  add_library(time-cudss-calls MODULE python/cudss.cpp)
  yoke_configure_target(time-cudss-calls)
  target_link_libraries(time-cudss-calls PRIVATE yoke yoke_gallery peer_cudss)
  yoke_add_program(compare-cudss-batch factor_uses/batch_cudss.cpp USES yoke yoke_gallery peer_cudss)
  yoke_add_program(compare-cudss-schur factor_uses/schur_cudss.cpp USES yoke yoke_gallery peer_cudss)
endif()

yoke_add_program(time-batch-threads factor_uses/batch_threads.cpp USES yoke yoke_gallery)
yoke_add_program(time-selected-inverse factor_uses/inverse.cpp USES yoke yoke_gallery)
yoke_add_program(time-sparse-solver general/steps.cpp USES yoke yoke_gallery)
yoke_add_program(time-mixed-precision general/precision.cpp USES yoke yoke_gallery)
yoke_add_program(compare-pardiso general/pardiso.cpp USES yoke yoke_gallery ${CMAKE_DL_LIBS})
yoke_add_program(compare-pardiso-definite cholesky/pardiso.cpp
  USES yoke yoke_gallery ${CMAKE_DL_LIBS})
find_package(MUMPS QUIET)
if(MUMPS_FOUND)
  yoke_add_program(compare-mumps general/mumps.cpp USES yoke yoke_gallery yoke::peer_mumps)
endif()

# The known prices are the tests'.
yoke_add_program(time-bsde bsde/targets.cpp USES yoke_bsde)
target_include_directories(time-bsde_program PRIVATE ${PROJECT_SOURCE_DIR}/tests)
yoke_add_program(time-pricing pricing/targets.cpp USES yoke_pricing)
target_include_directories(time-pricing_program PRIVATE ${PROJECT_SOURCE_DIR}/tests)
find_package(QuantLib QUIET)
if(QuantLib_FOUND)
  yoke_add_program(compare-quantlib pricing/quantlib.cpp pricing/quantlib_option.cpp
    USES yoke yoke_core yoke::peer_quantlib)
  target_include_directories(compare-quantlib_program PRIVATE ${PROJECT_SOURCE_DIR}/tests)
endif()
