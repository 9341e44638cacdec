#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <vector>

#include "device/buffer.hpp"
#include "device/context_state.hpp"
#include "yoke/transpose.hpp"

namespace yoke::test {

using Indices = std::vector<std::int64_t>;
using Bytes = std::vector<std::uint8_t>;

/// How the library is called.
struct Route {
  int threads = 1;
  unsigned wide = 0;  ///< bit k gives the kth index array 64 bits even if 32 would do
  bool planned = false;
  ContextState* context = nullptr;  ///< or else the CPU, with `threads`
  Memory memory = Memory::host;
  bool conjugate = false;
};

/// Holds the arrays of a call, in the memory and the widths that a route asks for.
class ArrayStore {
 public:
  explicit ArrayStore(const Route& route) : route_(route) {}

  IndexArray input(const Indices& indices, std::int64_t limit);

  // These arrays have the results after `call`.
  IndexOutput output(Indices& indices, std::int64_t limit);
  MovedValues values(const Bytes& from, Bytes& to, std::size_t value_bytes);

  /// If the work throws `InputError`, this also expects the outputs to be as they were.
  void call(const std::function<void(Context&)>& work);

 private:
  struct Output {
    const void* room;
    Bytes before;
    std::function<void(const Bytes&)> deliver;
  };

  template <class Int>
  Int* output_as(Indices& indices);

  bool next_is_wide(std::int64_t limit);
  void* put(const Bytes& bytes);
  [[nodiscard]] Bytes get(const Output& output) const;
  void copy(const void* from, void* to, std::size_t bytes) const;

  Route route_;
  std::deque<Bytes> on_host_;
  std::deque<device::Buffer<std::uint8_t>> on_device_;
  std::vector<Output> outputs_;
};

}  // namespace yoke::test
