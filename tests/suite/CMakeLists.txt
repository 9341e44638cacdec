file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
file(GLOB property_sources CONFIGURE_DEPENDS *_properties.cpp)
yoke_add_test(suite ${sources} PROPERTY_SOURCES ${property_sources}
  USES yoke_suite yoke::Highway nlohmann_json::nlohmann_json)
add_dependencies(test-suite_program yoke_program shocdriver_program)
set_source_files_properties(s3d_test.cpp PROPERTIES
  COMPILE_DEFINITIONS YOKE_CHEMISTRY="${CMAKE_CURRENT_SOURCE_DIR}/chemistry")
