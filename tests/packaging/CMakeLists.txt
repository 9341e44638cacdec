if(NOT YOKE_INSTALL OR NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

yoke_add_script_tests(Packaging packaging_test.sh ${PROJECT_BINARY_DIR})
set_tests_properties(${script_tests} PROPERTIES TIMEOUT 1200 RESOURCE_LOCK packaging
  ENVIRONMENT "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}")

yoke_add_script_tests(Clients clients_test.sh ${PROJECT_BINARY_DIR})
set_tests_properties(${script_tests} PROPERTIES TIMEOUT 1200 RESOURCE_LOCK packaging
  ENVIRONMENT "CC=${CMAKE_C_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}")
