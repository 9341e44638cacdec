// The input is a .npy file without its first six bytes.

#include "io/formats/npy.hpp"
#include "matrix_checks.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  yoke::fuzz::check_file(std::string(yoke::io::npy_magic) +
                         std::string{reinterpret_cast<const char*>(data), size});
  return 0;
}
