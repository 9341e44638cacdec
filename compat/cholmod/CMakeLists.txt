yoke_add_library(yoke_cholmod cholmod
  EXPORTS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map HEADERS ${CMAKE_CURRENT_SOURCE_DIR}/include)
set_target_properties(yoke_cholmod PROPERTIES OUTPUT_NAME yoke-cholmod)
target_link_libraries(yoke_cholmod PRIVATE yoke yoke_matrix_io)
target_sources(yoke_cholmod PRIVATE
  analysis.cpp
  arithmetic.cpp
  call.cpp
  checks.cpp
  conversions.cpp
  entry_points.cpp
  factor.cpp
  factorization.cpp
  printing.cpp
  reading.cpp
  session.cpp
  solves.cpp
  statistics.cpp
  storage.cpp
  writing.cpp
  $<TARGET_OBJECTS:yoke_cholmod_long>)

add_library(yoke_cholmod_long OBJECT entry_points.cpp)
yoke_configure_target(yoke_cholmod_long)
set_target_properties(yoke_cholmod_long PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_include_directories(yoke_cholmod_long PRIVATE include)
target_compile_definitions(yoke_cholmod_long PRIVATE YOKE_CHOLMOD_LONG)
