yoke_add_component(fft
  convolution.cpp
  cpu/complex.cpp
  cpu/cosine.cpp
  cpu/engine.cpp
  cpu/kernels.cpp
  cpu/lengths.cpp
  cpu/real.cpp
  cpu/rough.cpp
  job.cpp
  strided.cpp
  transform.cpp
  workshop.cpp
  USES yoke::Highway)
target_sources(yoke PRIVATE api.cpp)
target_link_libraries(yoke PRIVATE yoke_fft)
