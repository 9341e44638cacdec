if(NOT YOKE_FUZZ)
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "YOKE_FUZZ needs Clang: configure with -DCMAKE_CXX_COMPILER=clang++")
endif()

# yoke_add_fuzzer(NAME SOURCES... [USES TARGET...]): bin/fuzz-NAME. SOURCES include those of the
# parser, which are compiled again here so that only the fuzzer's copy is instrumented.
function(yoke_add_fuzzer name)
  yoke_add_program(fuzz-${name} ${ARGN})
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(fuzz-${name}_program PRIVATE -g ${sanitizers})
  target_compile_definitions(fuzz-${name}_program PRIVATE _GLIBCXX_ASSERTIONS)
  target_link_options(fuzz-${name}_program PRIVATE ${sanitizers})
endfunction()

set(tools ${PROJECT_SOURCE_DIR}/tools)
yoke_add_fuzzer(hpl-dat hpl_dat_fuzzer.cpp
  ${tools}/hpl/dat_reader.cpp ${tools}/hpl/dat_runs.cpp ${tools}/hpl/dat_scanner.cpp
  ${tools}/hpl/dat_writer.cpp
  USES yoke_io)

# These parsers are most of yoke_io, which the preset `fuzz` instruments.
foreach(parser matrix_market rutherford_boeing npy npz tns signal archive gallery)
  string(REPLACE _ - name ${parser})
  yoke_add_fuzzer(${name} ${parser}_fuzzer.cpp USES yoke_gallery)
endforeach()

yoke_add_fuzzer(book book_fuzzer.cpp USES yoke_finance_files)
yoke_add_fuzzer(market market_fuzzer.cpp USES yoke_finance_files)
yoke_add_fuzzer(formula formula_fuzzer.cpp USES yoke_bsde)
yoke_add_fuzzer(problem problem_fuzzer.cpp USES yoke_finance_files)

file(GLOB report_sources CONFIGURE_DEPENDS ${tools}/report/*.cpp)
yoke_add_fuzzer(results results_fuzzer.cpp ${report_sources}
  ${tools}/suite/result.cpp USES yoke_plot yoke_json)

yoke_add_fuzzer(mnist mnist_fuzzer.cpp ${tools}/suite/neural_net/mnist.cpp USES yoke_io)
if(yaml-cpp_FOUND)
  set(s3d ${tools}/suite/s3d)
  file(GLOB yaml_sources CONFIGURE_DEPENDS ${s3d}/yaml/*.cpp)
  yoke_add_fuzzer(mechanism mechanism_fuzzer.cpp ${yaml_sources}
    ${s3d}/equation.cpp ${s3d}/reader.cpp ${s3d}/tables.cpp ${s3d}/units.cpp
    USES yoke_io ${YAML_CPP_LIBRARIES})
  target_compile_definitions(fuzz-mechanism_program PRIVATE YOKE_HAS_YAML)
endif()
