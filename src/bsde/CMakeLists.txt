yoke_add_component(bsde
  cpu/program.cpp
  cpu/sweeps.cpp
  cpu/vector_unit.cpp
  equation/equation.cpp
  equation/events.cpp
  equation/forward.cpp
  equation/grid/finite_differences.cpp
  equation/grid/formulas.cpp
  equation/grid/quadrature.cpp
  equation/grid/refinement.cpp
  equation/grid/survey.cpp
  equation/grid/theta.cpp
  equation/grid/time_grid.cpp
  equation/linear_driver.cpp
  equation/multilevel.cpp
  equation/picard_series.cpp
  equation/policy.cpp
  equation/program.cpp
  equation/rare_values.cpp
  equation/regression.cpp
  equation/sampler.cpp
  equation/section.cpp
  equation/solve.cpp
  equation/source.cpp
  equation/tally.cpp
  files/plot.cpp
  formula/interpreter.cpp
  formula/interval.cpp
  formula/parser.cpp
  USES yoke_comm yoke_io yoke::Highway)
add_subdirectory(book)
# Nobody reads errno or the exception flags. Only the loops that ask for it are vectorized, so that
# Highway's scalar target is scalar.
set_source_files_properties(cpu/sweeps.cpp cpu/vector_unit.cpp PROPERTIES
  COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math;-fno-tree-vectorize")
target_sources(yoke PRIVATE api.cpp)
target_link_libraries(yoke PRIVATE yoke_bsde)

if(NOT YOKE_HAS_CUDA)
  return()
endif()
yoke_add_module(pricing-cuda cuda/pricing.cpp cuda/sweep.cu USES CUDA::cudart)

if(NOT TARGET CUDA::nvrtc)
  message(STATUS "NVRTC was not found: formulas will run only on the CPU")
  return()
endif()

# The headers that generated kernels include go into the module as text.
set(entries "")
foreach(header portable formula/operations sampling/job sampling/lanes sampling/paths
    sampling/picard sampling/points sampling/stopping)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header}.hpp)
  file(READ ${header}.hpp text)
  string(APPEND entries "{\"bsde/${header}.hpp\", R\"yoke(${text})yoke\"},\n")
endforeach()
file(CONFIGURE OUTPUT kernel_headers.inc CONTENT "@entries@" @ONLY)
yoke_add_module(bsde-cuda cuda/compiler.cpp USES CUDA::cudart CUDA::nvrtc ${CMAKE_DL_LIBS})
target_include_directories(yoke_module_bsde-cuda SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
