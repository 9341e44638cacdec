// Whatever is accepted as a .tns lies within its shape, and reads back the same once it is written.

#include "io/formats/tns.hpp"

#include <cstdlib>

#include "yoke/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace io = yoke::io;
  const io::ReadOptions options{.threads = 1, .memory_limit = 1 << 26};
  io::Job job("tns", "read", options);
  io::EntryList list;
  try {
    io::MemoryInput input({reinterpret_cast<const char*>(data), size});
    list = io::read_tns(input, {}, job);
  } catch (const yoke::Error&) {
    return 0;
  }
  const std::string text = io::write_tns(list, job);
  io::MemoryInput written(text);
  if (io::read_tns(written, {.bases = {1}, .shape = list.shape}, job) != list) std::abort();
  return 0;
}
