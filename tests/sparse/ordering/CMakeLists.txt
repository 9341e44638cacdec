yoke_add_test(ordering dissection_test.cpp matching_test.cpp ordering_test.cpp public_test.cpp
  PROPERTY_SOURCES dissection_property_test.cpp
  USES yoke yoke_gallery yoke_ordering)
