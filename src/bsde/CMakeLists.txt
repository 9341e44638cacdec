yoke_add_component(bsde
  cpu/batch_worker.cpp
  cpu/program.cpp
  cpu/row_program.cpp
  cpu/vector_unit.cpp
  equation/derived_formulas.cpp
  equation/driver_shape.cpp
  equation/equation.cpp
  equation/events.cpp
  equation/forward.cpp
  equation/grid/finite_differences.cpp
  equation/grid/formulas.cpp
  equation/grid/implicit.cpp
  equation/grid/mesh.cpp
  equation/grid/quadrature.cpp
  equation/grid/refinement.cpp
  equation/grid/survey.cpp
  equation/grid/theta.cpp
  equation/grid/time_grid.cpp
  equation/martingale_defect.cpp
  equation/multilevel.cpp
  equation/picard_series.cpp
  equation/program.cpp
  equation/rare_values.cpp
  equation/regression/bracket.cpp
  equation/regression/dates.cpp
  equation/regression/effort.cpp
  equation/regression/fit.cpp
  equation/regression/regression.cpp
  equation/regression/training.cpp
  equation/sampler.cpp
  equation/section.cpp
  equation/solve.cpp
  equation/source.cpp
  equation/tally.cpp
  formula/builder.cpp
  formula/derivative.cpp
  formula/interpreter.cpp
  formula/interval.cpp
  formula/parser.cpp
  USES yoke_pricing yoke::Highway)
yoke_vectorize_on_request(cpu/vector_unit.cpp)
target_sources(yoke PRIVATE api.cpp)
target_link_libraries(yoke PRIVATE yoke_bsde)

if(NOT YOKE_HAS_CUDA)
  return()
endif()
if(NOT TARGET CUDA::nvrtc)
  message(STATUS "NVRTC was not found: formulas will run only on the CPU")
  return()
endif()

# The headers that generated kernels include go into the module as text.
set(entries "")
foreach(header core/host_and_device core/split_mix bsde/formula/operations bsde/sampling/bounds
    bsde/sampling/job bsde/sampling/lanes bsde/sampling/network bsde/sampling/paths
    bsde/sampling/picard bsde/sampling/points bsde/sampling/stepping)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../${header}.hpp)
  file(READ ../${header}.hpp text)
  string(APPEND entries "{\"${header}.hpp\", R\"yoke(${text})yoke\"},\n")
endforeach()
file(CONFIGURE OUTPUT kernel_headers.inc CONTENT "@entries@" @ONLY)
yoke_add_module(bsde-cuda cuda/compiler.cpp USES CUDA::cudart CUDA::nvrtc ${CMAKE_DL_LIBS})
target_include_directories(yoke_module_bsde-cuda SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
