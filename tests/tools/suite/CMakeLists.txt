file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
file(GLOB property_sources CONFIGURE_DEPENDS *_properties.cpp)
yoke_add_test(suite ${sources} PROPERTY_SOURCES ${property_sources}
  USES yoke_suite yoke::Highway nlohmann_json::nlohmann_json)
add_dependencies(test-suite_program yoke_program shocdriver_program)
yoke_copy_test_files(chemistry)
