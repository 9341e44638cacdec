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

yoke_add_module(bsde-cuda cuda/compiler.cpp USES CUDA::cudart CUDA::nvrtc ${CMAKE_DL_LIBS})
yoke_embed_headers(yoke_module_bsde-cuda core/host_and_device.hpp core/split_mix.hpp
  bsde/formula/operations.hpp bsde/sampling/bounds.hpp bsde/sampling/job.hpp
  bsde/sampling/lanes.hpp bsde/sampling/network.hpp bsde/sampling/paths.hpp
  bsde/sampling/picard.hpp bsde/sampling/points.hpp bsde/sampling/stepping.hpp)
