// Whatever is accepted as a .tns reads back the same once it is written, with no hints.

#include "io/formats/tns.hpp"
#include "matrix_checks.hpp"

namespace fuzz = yoke::fuzz;
namespace io = yoke::io;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  fuzz::check_file(bytes);

  const io::ReadOptions options{.threads = 1};
  const io::Job job("tns", "read", options);
  io::EntryList list;
  io::MemoryInput input(bytes);
  if (!fuzz::succeeds([&] { list = io::read_tns(input, {}, job).list; })) return 0;
  const std::string text = io::write_tns(list, job);
  io::MemoryInput written(text);
  fuzz::require(io::read_tns(written, {}, job).list == list);
  return 0;
}
