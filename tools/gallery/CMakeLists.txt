yoke_add_component(gallery
  equations.cpp
  gallery.cpp
  irregular.cpp
  named_input.cpp
  names.cpp
  tensors.cpp
  USES yoke_io)
