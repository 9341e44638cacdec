# What cholmod.h needs too. It may use no library but zlib.
yoke_add_component(matrix_io
  contents.cpp
  detect.cpp
  entry_list.cpp
  expand.cpp
  formats/entry_text_reader.cpp
  formats/entry_text_writer.cpp
  formats/entry_values.cpp
  formats/fortran_format.cpp
  formats/fortran_records.cpp
  formats/matrix_market_reader.cpp
  formats/matrix_market_writer.cpp
  formats/npy.cpp
  formats/rutherford_boeing_reader.cpp
  gzip.cpp
  input.cpp
  interpret.cpp
  job.cpp
  line_reader.cpp
  lines.cpp
  pipeline.cpp
  symmetry.cpp
  USES yoke_transpose ZLIB::ZLIB)

if(YOKE_PROGRAMS)
  yoke_add_component(io
    amount.cpp
    control_codes.cpp
    entry_file.cpp
    file_name.cpp
    formats/npz.cpp
    formats/number_cells.cpp
    formats/number_layout.cpp
    formats/number_table_reader.cpp
    formats/number_table_writer.cpp
    formats/rutherford_boeing_writer.cpp
    formats/signal.cpp
    formats/sound.cpp
    formats/tns.cpp
    output_file.cpp
    pack.cpp
    records.cpp
    table.cpp
    text_file.cpp
    unpack.cpp
    write.cpp
    USES yoke_matrix_io LibArchive::LibArchive ICU::uc PkgConfig::SndFile)

  yoke_add_component(json json.cpp yaml.cpp USES yoke_io nlohmann_json::nlohmann_json)
  if(yaml-cpp_FOUND)
    target_link_libraries(yoke_json PRIVATE ${YAML_CPP_LIBRARIES})
    target_compile_definitions(yoke_json PUBLIC YOKE_HAS_YAML)
  endif()

  yoke_add_component(finance_files
    formats/book_columns.cpp
    formats/book_contracts.cpp
    formats/book_dates.cpp
    formats/book_reader.cpp
    formats/book_row.cpp
    formats/book_terms.cpp
    formats/book_writer.cpp
    formats/bsde_members.cpp
    formats/bsde_problem.cpp
    formats/market_members.cpp
    USES yoke_bsde yoke_json)
endif()
