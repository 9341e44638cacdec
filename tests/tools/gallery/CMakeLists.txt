yoke_add_test(gallery command_test.cpp gallery_test.cpp tensors_test.cpp
  USES yoke_gallery nlohmann_json::nlohmann_json)
add_dependencies(test-gallery_program yoke_program)
