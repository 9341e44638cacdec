yoke_add_test(io
  archive_test.cpp
  entry_file_test.cpp
  lines_test.cpp
  matrix_market_test.cpp
  numpy_test.cpp
  output_file_test.cpp
  public_files_test.cpp
  rutherford_boeing_test.cpp
  symmetry_test.cpp
  table_test.cpp
  text_file_test.cpp
  write_test.cpp
  PROPERTY_SOURCES entry_property_test.cpp matrix_property_test.cpp signal_property_test.cpp
    table_property_test.cpp
  USES yoke_gallery)
yoke_copy_test_files(${CMAKE_CURRENT_SOURCE_DIR}/packed)
