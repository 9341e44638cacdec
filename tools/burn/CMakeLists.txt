yoke_add_component(burn burner.cpp findings.cpp gpu_kernels.cpp history.cpp host_kernels.cpp
  patterns.cpp products.cpp round_trips.cpp USES yoke_check yoke_suite yoke_telemetry)
yoke_embed_kernels(yoke_burn kernels.cl)
