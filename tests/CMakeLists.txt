find_package(GTest REQUIRED)
find_package(rapidcheck QUIET)
if(NOT rapidcheck_FOUND)
  message(STATUS "RapidCheck was not found: the property tests are left out")
endif()
include(GoogleTest)

# Test code takes far longer to optimize than to run.
add_compile_options($<$<CONFIG:Release>:-O1>)

# yoke_add_test(NAME SOURCES... [PROPERTY_SOURCES FILE...] [USES TARGET...]): bin/test-NAME.
# PROPERTY_SOURCES are the files that need RapidCheck.
function(yoke_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PROPERTY_SOURCES;USES")
  set(target test-${name}_program)
  yoke_add_program(test-${name} ${arg_UNPARSED_ARGUMENTS}
    USES yoke_test_support GTest::gtest_main ${arg_USES})
  if(arg_PROPERTY_SOURCES AND rapidcheck_FOUND)
    target_sources(${target} PRIVATE ${arg_PROPERTY_SOURCES})
    target_link_libraries(${target} PRIVATE rapidcheck)
  endif()
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES TIMEOUT 600)
endfunction()

# yoke_copy_test_files(FOLDER): its files, as test-files/NAME/ in the build tree, which can be moved.
function(yoke_copy_test_files folder)
  cmake_path(GET folder FILENAME name)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/test-files/${name})
  foreach(file IN LISTS files)
    configure_file(${file} ${PROJECT_BINARY_DIR}/test-files/${name} COPYONLY)
  endforeach()
endfunction()

# yoke_add_script_tests(SUITE SCRIPT ARGUMENT...): for each function test_NAME of a shell script, a
# test that runs `SCRIPT NAME ARGUMENT...` and is skipped by status 77. Lists them in script_tests.
function(yoke_add_script_tests suite script)
  cmake_path(ABSOLUTE_PATH script)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
  file(STRINGS ${script} names REGEX "^test_[a-z_]+\\(\\)")
  list(TRANSFORM names REPLACE "^test_([a-z_]+).*" "\\1")
  foreach(name IN LISTS names)
    add_test(NAME ${suite}.${name} COMMAND bash ${script} ${name} ${ARGN})
  endforeach()
  list(TRANSFORM names PREPEND ${suite}.)
  set_tests_properties(${names} PROPERTIES SKIP_RETURN_CODE 77)
  set(script_tests ${names} PARENT_SCOPE)
endfunction()

foreach(folder support core device comm sparse/transpose sparse/ordering sparse/numeric dense fft
    pricing bsde tools/io tools/gallery tools/telemetry tools/plot tools/hpl tools/suite tools/check
    tools/burn tools/report compat bindings apps fuzz scripts packaging)
  add_subdirectory(${folder})
endforeach()
