#pragma once

#include <memory>
#include <optional>
#include <span>

#include "device/buffer.hpp"
#include "device/context_state.hpp"

namespace yoke::suite {

/// A device buffer and its host copy. On the CPU they are the same memory.
class Storage {
 public:
  /// `held` counts the bytes of all that are alive, for the memory limit.
  Storage(ContextState& context, device::Device& device, Index bytes, double& held);
  ~Storage() { held_ -= static_cast<double>(bytes_); }
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  [[nodiscard]] std::byte* on_device() const { return on_device_.data(); }
  [[nodiscard]] std::byte* on_host();
  [[nodiscard]] Index bytes() const { return bytes_; }

 private:
  ContextState& context_;
  double& held_;
  Index bytes_;
  bool is_on_cpu_;
  device::Buffer<std::byte> on_device_;
  std::optional<device::Buffer<std::byte>> on_host_;
};

/// A benchmark's array, aligned to 256 bytes. Copies refer to the same one.
template <class T>
class Data {
 public:
  explicit Data(std::shared_ptr<Storage> storage) : storage_(std::move(storage)) {}

  [[nodiscard]] Index size() const { return storage_->bytes() / Index{sizeof(T)}; }
  [[nodiscard]] double bytes() const { return static_cast<double>(storage_->bytes()); }

  /// For kernels.
  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(storage_->on_device()); }

  /// An input as it was made. For an output, see `Harness::fetch`.
  [[nodiscard]] std::span<T> on_host() const {
    return {reinterpret_cast<T*>(storage_->on_host()), static_cast<std::size_t>(size())};
  }

  [[nodiscard]] Storage& storage() const { return *storage_; }

 private:
  std::shared_ptr<Storage> storage_;
};

}  // namespace yoke::suite
