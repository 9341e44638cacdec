yoke_add_component(plot
  bsde.cpp
  chart.cpp
  ladder.cpp
  spectrum.cpp
  spy.cpp
  USES yoke_io)
