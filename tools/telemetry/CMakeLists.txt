yoke_add_component(telemetry cpu.cpp nvml.cpp recorder.cpp sensors.cpp USES ${CMAKE_DL_LIBS})
