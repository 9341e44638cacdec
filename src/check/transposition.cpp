#include "check/transposition.hpp"

#include <fmt/format.h>

#include <array>
#include <compare>
#include <numeric>
#include <unordered_map>

#include "core/random.hpp"

namespace yoke::check {
namespace {

using Hash = std::uint64_t;
using ValueBits = std::array<std::uint64_t, 2>;

Hash extended(Hash hash, std::uint64_t word) {
  return SplitMix(hash ^ word)();
}

/// A list's entries as they should be in the output, though in the list's own order.
class Entries {
 public:
  Entries(const io::EntryList& list, std::span<const int> modes, bool conjugate)
      : list_(list),
        modes_(modes),
        conjugate_(conjugate && list.type.kind == io::ValueType::Kind::complex) {}

  [[nodiscard]] Index size() const { return list_.entries(); }

  [[nodiscard]] std::strong_ordering compare(Index a, Index b) const {
    for (const int mode : modes_) {
      const std::vector<Index>& coordinates = list_.coordinates[mode];
      if (coordinates[a] != coordinates[b]) return coordinates[a] <=> coordinates[b];
    }
    return std::strong_ordering::equal;
  }

  [[nodiscard]] Hash position_hash(Index entry) const {
    Hash hash = 0;
    for (const int mode : modes_) hash = extended(hash, list_.coordinates[mode][entry]);
    return hash;
  }

  [[nodiscard]] ValueBits value(Index entry) const {
    const Index bytes = list_.type.bytes;
    if (conjugate_) return bytes == 8 ? conjugated<float>(entry) : conjugated<double>(entry);
    ValueBits bits{};
    if (bytes > 0) std::memcpy(bits.data(), &list_.values[entry * bytes], bytes);
    return bits;
  }

  /// A sum, so that the order of the entries does not matter.
  [[nodiscard]] Hash hash(const io::Job& job) const {
    Hash sum = 0;
    for_each(job, [&](Index entry) {
      const ValueBits bits = value(entry);
      sum += extended(extended(position_hash(entry), bits[0]), bits[1]);
    });
    return sum;
  }

  template <class Visit>
  void for_each(const io::Job& job, Visit visit) const {
    constexpr Index entries_per_poll = 1 << 18;
    for (Index entry = 0; entry < size(); ++entry) {
      if (entry % entries_per_poll == 0) job.poll();
      visit(entry);
    }
  }

 private:
  template <class Real>
  [[nodiscard]] ValueBits conjugated(Index entry) const {
    const Real parts[] = {list_.value<Real>(2 * entry), -list_.value<Real>(2 * entry + 1)};
    ValueBits bits{};
    std::memcpy(bits.data(), parts, sizeof parts);
    return bits;
  }

  const io::EntryList& list_;
  std::span<const int> modes_;
  bool conjugate_;
};

bool has_permuted_shape(const io::EntryList& input, std::span<const int> modes,
                        const io::EntryList& output) {
  if (output.order() != input.order()) return false;
  for (int mode = 0; mode < input.order(); ++mode) {
    if (output.shape[mode] != input.shape[modes[mode]]) return false;
  }
  return output.entries() == input.entries() && output.type == input.type;
}

/// Walks the input, and steps through each of the output's runs of duplicates as its entries come
/// up.
bool keeps_order_of_duplicates(const Entries& expected, const Entries& found, Index duplicates,
                               const io::Job& job) {
  constexpr double bytes_per_run = 48;
  job.require_memory(real_product(duplicates, bytes_per_run), "the check");
  std::unordered_map<Hash, Index> next_in_run;
  found.for_each(job, [&](Index entry) {
    if (entry > 0 && std::is_eq(found.compare(entry - 1, entry))) {
      next_in_run.try_emplace(found.position_hash(entry), entry - 1);
    }
  });
  bool kept = true;
  expected.for_each(job, [&](Index entry) {
    const auto run = next_in_run.find(expected.position_hash(entry));
    if (run == next_in_run.end()) return;
    const Index place = run->second++;
    kept = kept && place < found.size() && found.value(place) == expected.value(entry);
  });
  return kept;
}

}  // namespace

std::string transposition_fault(const io::EntryList& input, std::span<const int> modes,
                                bool conjugate, const io::EntryList& output, const io::Job& job) {
  if (!has_permuted_shape(input, modes, output)) return "its shape, size or type is wrong";
  std::vector<int> identity(modes.size());
  std::iota(identity.begin(), identity.end(), 0);
  const Entries expected(input, modes, conjugate);
  const Entries found(output, identity, /*conjugate=*/false);

  Index duplicates = 0;
  for (Index entry = 1; entry < found.size(); ++entry) {
    const std::strong_ordering order = found.compare(entry - 1, entry);
    if (std::is_gt(order)) return fmt::format("entry {} (counted from 0) is out of order", entry);
    duplicates += std::is_eq(order);
  }
  if (found.hash(job) != expected.hash(job)) return "its entries are not those of the input";
  if (duplicates > 0 && !keeps_order_of_duplicates(expected, found, duplicates, job)) {
    return "its duplicates are not in the order of the input";
  }
  return "";
}

}  // namespace yoke::check
