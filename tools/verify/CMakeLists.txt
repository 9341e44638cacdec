# Independent checks of a transform's and of a transposition's result.
yoke_add_component(verify
  spectrum.cpp
  transposition.cpp
  USES yoke_io)
