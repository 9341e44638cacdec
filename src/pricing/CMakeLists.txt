yoke_add_component(pricing
  boundary_iteration.cpp
  closed_form.cpp
  cpu/boundary_tables.cpp
  cpu/exercise_boundary.cpp
  cpu/sweeps.cpp
  cpu/vector_unit.cpp
  cross_check.cpp
  distributed_book.cpp
  estimate.cpp
  grid_refinement.cpp
  implicit/event.cpp
  implicit/finite_differences.cpp
  implicit/mesh.cpp
  implicit/scheme.cpp
  implied.cpp
  kernels.cpp
  market.cpp
  plan.cpp
  positions.cpp
  pricer.cpp
  quotes.cpp
  refinement.cpp
  stages.cpp
  USES yoke_comm yoke::Highway)
yoke_vectorize_on_request(cpu/exercise_boundary.cpp cpu/sweeps.cpp cpu/vector_unit.cpp)
target_sources(yoke PRIVATE api.cpp)
target_link_libraries(yoke PRIVATE yoke_pricing)

if(YOKE_HAS_CUDA)
  yoke_add_module(pricing-cuda cuda/kernels.cpp cuda/sweep.cu USES CUDA::cudart)
endif()
