yoke_add_component(pricing
  closed_form.cpp
  cpu/sweeps.cpp
  cpu/vector_unit.cpp
  cross_check.cpp
  distributed_book.cpp
  estimate.cpp
  grid_refinement.cpp
  implicit/exercise_date.cpp
  implicit/finite_differences.cpp
  implicit/mesh.cpp
  implicit/scheme.cpp
  kernels.cpp
  plan.cpp
  pricer.cpp
  quotes.cpp
  refinement.cpp
  USES yoke_comm yoke::Highway)
yoke_vectorize_on_request(cpu/sweeps.cpp cpu/vector_unit.cpp)
target_sources(yoke PRIVATE api.cpp)
target_link_libraries(yoke PRIVATE yoke_pricing)

if(YOKE_HAS_CUDA)
  yoke_add_module(pricing-cuda cuda/kernels.cpp cuda/sweep.cu USES CUDA::cudart)
endif()
