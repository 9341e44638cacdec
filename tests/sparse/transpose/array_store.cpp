#include "array_store.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <limits>

#include "yoke/error.hpp"

namespace yoke::test {
namespace {

template <class Int>
Bytes bytes_as(const Indices& indices) {
  const std::vector<Int> typed(indices.begin(), indices.end());
  const auto* const first = reinterpret_cast<const std::uint8_t*>(typed.data());
  return {first, first + typed.size() * sizeof(Int)};
}

}  // namespace

IndexArray ArrayStore::input(const Indices& indices, std::int64_t limit) {
  if (next_is_wide(limit)) return static_cast<std::int64_t*>(put(bytes_as<std::int64_t>(indices)));
  return static_cast<std::int32_t*>(put(bytes_as<std::int32_t>(indices)));
}

template <class Int>
Int* ArrayStore::output_as(Indices& indices) {
  const Bytes before = bytes_as<Int>(indices);
  void* const room = put(before);
  outputs_.push_back({room, before, [&indices](const Bytes& bytes) {
                        std::copy_n(reinterpret_cast<const Int*>(bytes.data()), indices.size(),
                                    indices.begin());
                      }});
  return static_cast<Int*>(room);
}

IndexOutput ArrayStore::output(Indices& indices, std::int64_t limit) {
  if (next_is_wide(limit)) return output_as<std::int64_t>(indices);
  return output_as<std::int32_t>(indices);
}

MovedValues ArrayStore::values(const Bytes& from, Bytes& to, std::size_t value_bytes) {
  MovedValues values;
  values.from = put(from);
  values.to = put(to);
  values.bytes = value_bytes;
  values.conjugate = route_.conjugate;
  outputs_.push_back({values.to, to, [&to](const Bytes& bytes) { to = bytes; }});
  return values;
}

void ArrayStore::call(const std::function<void(Context&)>& work) {
  Context context = route_.context != nullptr
                        ? route_.context->handle()
                        : Context({.device = "cpu", .threads = route_.threads});
  try {
    work(context);
  } catch (const InputError&) {
    for (const Output& output : outputs_) EXPECT_TRUE(get(output) == output.before);
    throw;
  }
  for (const Output& output : outputs_) output.deliver(get(output));
}

bool ArrayStore::next_is_wide(std::int64_t limit) {
  route_.wide = std::rotr(route_.wide, 1);
  return route_.wide >> 31 != 0 || limit > std::numeric_limits<std::int32_t>::max();
}

void* ArrayStore::put(const Bytes& bytes) {
  if (route_.memory == Memory::host) return on_host_.emplace_back(bytes).data();
  void* const room = on_device_.emplace_back(route_.context->place({}), std::ssize(bytes)).data();
  copy(bytes.data(), room, bytes.size());
  return room;
}

Bytes ArrayStore::get(const Output& output) const {
  Bytes bytes(output.before.size());
  if (route_.memory == Memory::device) {
    copy(output.room, bytes.data(), bytes.size());
  } else {
    std::copy_n(static_cast<const std::uint8_t*>(output.room), bytes.size(), bytes.begin());
  }
  return bytes;
}

void ArrayStore::copy(const void* from, void* to, std::size_t bytes) const {
  device::Device& gpu = route_.context->place({});
  device::Queue& queue = gpu.queue(device::Priority::low);
  queue.copy({from, to, bytes});
  route_.context->finish(gpu, queue, {});
}

}  // namespace yoke::test
