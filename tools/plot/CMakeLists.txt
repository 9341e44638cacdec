yoke_add_component(plot
  bsde.cpp
  chart.cpp
  spectrum.cpp
  spy.cpp
  USES yoke_io)
