#pragma once

#include <algorithm>
#include <type_traits>
#include <utility>

#include "comm/world.hpp"

namespace yoke::comm {

/// Some ranks of a job, numbered from 0, and what they do together. All call the same operations
/// in the same order, and each throws as `World::exchange` does. Ranks are taken to be machines of
/// one kind, so values travel as their bytes.
class Group {
 public:
  /// This process alone, which needs no MPI.
  Group() = default;
  explicit Group(World& world);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return static_cast<int>(members_.size()); }
  [[nodiscard]] Traffic traffic() const {
    return world_ != nullptr ? world_->traffic() : Traffic();
  }

  /// The `count` ranks from `first`, `step` apart. This one must be among them.
  [[nodiscard]] Group slice(int first, int count, int step = 1) const;

  /// These ranks, in this order. This one must be among them.
  [[nodiscard]] Group subset(std::span<const int> ranks) const;

  /// For a group of two or more. See `World::await`.
  void await(RequestPtr request) const { world_->await(std::move(request)); }

  /// For a group of all the ranks. See `World::connect_devices`.
  void connect_devices(std::unique_ptr<DeviceTransport> transport) const {
    world_->connect_devices(std::move(transport));
  }

  /// If the ranks' GPUs are connected, the same ranks with their `exchange` and `broadcast` on the
  /// GPUs' memory. Otherwise this group as it is.
  [[nodiscard]] Group between_devices() const;
  [[nodiscard]] bool carries_device_memory() const { return carries_device_memory_; }

  void exchange(std::vector<Send> sends, std::vector<Receive> receives) const;

  /// Down a binomial tree. The rank after the root is served first.
  template <class T>
  void broadcast(std::span<T> values, int root) const {
    static_assert(std::is_trivially_copyable_v<T>);
    broadcast_bytes(std::as_writable_bytes(values), root);
  }

  /// The root's vector or string, of a length that only it knows.
  template <class Values>
  [[nodiscard]] Values share(Values values, int root = 0) const {
    std::size_t count = values.size();
    broadcast(std::span(&count, 1), root);
    values.resize(count);
    broadcast(std::span(values), root);
    return values;
  }

  /// Every rank's vector or string, on rank 0; nothing elsewhere.
  template <class Values>
  [[nodiscard]] std::vector<Values> gather(Values own) const;

  /// The same on every rank.
  template <class Values>
  [[nodiscard]] std::vector<Values> all_gather(Values own) const;

  /// Leaves every rank with all the ranks' `values` merged, in log4(size) rounds of 3 messages.
  /// `merge(into, other)` must be associative, commutative and idempotent, as a maximum is.
  template <class T, class Merge>
  void all_merge(std::span<T> values, Merge merge) const {
    constexpr int radix = 4;
    std::vector<T> received(std::min(radix - 1, size() - 1) * values.size());
    const auto other = [&](std::size_t k) {
      return std::span(received).subspan(k * values.size(), values.size());
    };
    for (int step = 1; step < size(); step *= radix) {
      std::vector<Send> sends;
      std::vector<Receive> receives;
      for (int distance = step; distance < std::min(radix * step, size()); distance += step) {
        receives.push_back(
            {(rank_ - distance + size()) % size(), std::as_writable_bytes(other(sends.size()))});
        sends.push_back({(rank_ + distance) % size(), std::as_bytes(values)});
      }
      const std::size_t count = sends.size();
      exchange(std::move(sends), std::move(receives));
      for (std::size_t k = 0; k < count; ++k) merge(values, std::span<const T>(other(k)));
    }
  }

  [[nodiscard]] double max(double value) const;
  [[nodiscard]] double min(double value) const { return -max(-value); }

  /// The lowest rank's that is not empty, on every rank.
  [[nodiscard]] std::string first_complaint(std::string own) const;

  void barrier() const { static_cast<void>(max(0)); }

 private:
  void broadcast_bytes(std::span<std::byte> bytes, int root) const;

  World* world_ = nullptr;
  std::vector<int> members_{0};  ///< their ranks in the world
  int rank_ = 0;
  bool carries_device_memory_ = false;
};

template <class Values>
std::vector<Values> Group::gather(Values own) const {
  if (rank_ > 0) {
    const std::size_t count = own.size();
    exchange({{0, std::as_bytes(std::span(&count, 1))}, {0, std::as_bytes(std::span(own))}}, {});
    return {};
  }
  std::vector<Values> all(size());
  all[0] = std::move(own);
  for (int rank = 1; rank < size(); ++rank) {
    std::size_t count = 0;
    exchange({}, {{rank, std::as_writable_bytes(std::span(&count, 1))}});
    all[rank].resize(count);
    exchange({}, {{rank, std::as_writable_bytes(std::span(all[rank]))}});
  }
  return all;
}

template <class Values>
std::vector<Values> Group::all_gather(Values own) const {
  std::vector<std::size_t> ends;
  Values joined;
  for (const Values& part : gather(std::move(own))) {
    joined.insert(joined.end(), part.begin(), part.end());
    ends.push_back(joined.size());
  }
  joined = share(std::move(joined));
  std::vector<Values> all;
  for (std::size_t first = 0; const std::size_t end : share(std::move(ends))) {
    all.emplace_back(joined.begin() + std::exchange(first, end), joined.begin() + end);
  }
  return all;
}

}  // namespace yoke::comm
