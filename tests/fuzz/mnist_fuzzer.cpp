// Any bytes are refused, or give as many images or labels as were asked for, all in range.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "suite/neural_net/mnist.hpp"
#include "yoke/error.hpp"

namespace {

namespace io = yoke::io;

template <class Read, class Value>
void check(std::string_view bytes, Read read, int values_per_item, Value most) {
  constexpr yoke::Index count = 2;
  const io::ReadOptions options{.threads = 1};
  const io::Job job("mnist", "read", options);
  io::MemoryInput input(bytes);
  try {
    const auto values = read(input, count, job);
    if (std::ssize(values) != count * values_per_item) std::abort();
    if (std::ranges::min(values) < 0 || std::ranges::max(values) > most) std::abort();
  } catch (const yoke::InputError&) {
    // A refusal is a right answer.
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace net = yoke::suite::neural_net;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  check(bytes, net::read_images, net::pixels, 1.0F);
  check(bytes, net::read_labels, 1, net::classes - 1);
  return 0;
}
