// Whatever is accepted as a signal fills its shape, and is written the same after a round trip.

#include "io/formats/signal.hpp"

#include <cstdlib>
#include <numeric>

#include "yoke/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace io = yoke::io;
  const io::ReadOptions options{.threads = 1, .memory_limit = 1 << 26};
  const io::Job job("signal", "read", options);
  io::SignalFile file;
  std::string bytes;
  try {
    io::MemoryInput input({reinterpret_cast<const char*>(data), size});
    file = io::read_signal(input, {}, job);
    bytes = io::write_signal(file.signal, file.format, job);
  } catch (const yoke::Error&) {
    return 0;
  }
  const auto& shape = file.signal.shape;
  const double count = std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies());
  if (count > 0 && count != static_cast<double>(file.signal.samples())) std::abort();
  io::MemoryInput written(bytes);
  const io::ColumnOptions as_written{{.decimal_mark = '.', .skip_rows = 0}};
  if (io::write_signal(io::read_signal(written, as_written, job).signal, file.format, job) != bytes)
    std::abort();
  return 0;
}
