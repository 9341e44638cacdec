// The input is a whole file. Start from a copy of tests/tools/io/packed.

#include "matrix_checks.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  yoke::fuzz::check_file({reinterpret_cast<const char*>(data), size});
  return 0;
}
