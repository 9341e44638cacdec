yoke_add_test(fft example.cpp lengths_test.cpp plan_test.cpp reference.cpp wide_packs.cpp
  PROPERTY_SOURCES layout_properties.cpp USES yoke yoke_fft)
set_source_files_properties(wide_packs.cpp PROPERTIES COMPILE_OPTIONS -O1)  # compiles far sooner
