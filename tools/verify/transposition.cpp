#include "verify/transposition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <compare>
#include <numeric>
#include <unordered_map>

#include "core/parallel.hpp"
#include "core/random.hpp"

namespace yoke::verify {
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
    std::atomic<Hash> total = 0;
    for_each_block(job, [&](Index /*block*/, Range entries) {
      Hash sum = 0;
      for (Index entry = entries.begin; entry < entries.end; ++entry) {
        const ValueBits bits = value(entry);
        sum += extended(extended(position_hash(entry), bits[0]), bits[1]);
      }
      total += sum;
    });
    return total;
  }

  /// The entries for which `test(entry)` holds, in order.
  template <class Test>
  [[nodiscard]] std::vector<Index> select(const io::Job& job, Test test) const {
    std::vector<std::vector<Index>> found(blocks());
    for_each_block(job, [&](Index block, Range entries) {
      for (Index entry = entries.begin; entry < entries.end; ++entry) {
        if (test(entry)) found[block].push_back(entry);
      }
    });
    std::vector<Index> all;
    for (const std::vector<Index>& some : found) all.insert(all.end(), some.begin(), some.end());
    return all;
  }

 private:
  [[nodiscard]] Index blocks() const { return ceil_div(size(), 1 << 18); }

  template <class Visit>
  void for_each_block(const io::Job& job, Visit visit) const {
    for_each_task(blocks(), job.threads(), [&](Index block, int) {
      job.poll();
      visit(block, even_part(size(), blocks(), block));
    });
  }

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
bool keeps_order_of_duplicates(const Entries& expected, const Entries& found,
                               std::span<const Index> repeats, const io::Job& job) {
  constexpr double bytes_per_run = 80;
  job.require_memory(real_product(repeats.size(), bytes_per_run), "the check");
  std::unordered_map<Hash, Index> next_in_run;
  // Most entries have no duplicate, and a bitmap filter shows that with fewer cache misses.
  std::vector<bool> may_repeat(std::bit_ceil(16 * repeats.size()));
  const Hash mask = may_repeat.size() - 1;
  for (const Index entry : repeats) {
    next_in_run.try_emplace(found.position_hash(entry), entry - 1);
    may_repeat[found.position_hash(entry) & mask] = true;
  }
  const std::vector<Index> in_runs = expected.select(job, [&](Index entry) {
    const Hash position = expected.position_hash(entry);
    return may_repeat[position & mask] && next_in_run.contains(position);
  });
  return std::ranges::all_of(in_runs, [&](Index entry) {
    const Index place = next_in_run[expected.position_hash(entry)]++;
    return place < found.size() && found.value(place) == expected.value(entry);
  });
}

}  // namespace

std::string transposition_fault(const io::EntryList& input, std::span<const int> modes,
                                bool conjugate, const io::EntryList& output, const io::Job& job) {
  if (!has_permuted_shape(input, modes, output)) return "its shape, size or type is wrong";
  std::vector<int> identity(modes.size());
  std::iota(identity.begin(), identity.end(), 0);
  const Entries expected(input, modes, conjugate);
  const Entries found(output, identity, /*conjugate=*/false);

  const std::vector<Index> repeats = found.select(
      job, [&](Index entry) { return entry > 0 && std::is_gteq(found.compare(entry - 1, entry)); });
  for (const Index entry : repeats) {
    if (std::is_eq(found.compare(entry - 1, entry))) continue;
    return fmt::format("entry {} (counted from 0) is out of order", entry);
  }
  if (found.hash(job) != expected.hash(job)) return "its entries are not those of the input";
  if (!repeats.empty() && !keeps_order_of_duplicates(expected, found, repeats, job)) {
    return "its duplicates are not in the order of the input";
  }
  return "";
}

}  // namespace yoke::verify
