#include "sparse/transpose/distributed.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "sparse/matrix/counting_sort.hpp"
#include "sparse/transpose/host_arrays.hpp"

namespace yoke::transpose {

Distributed::Distributed(ContextState& context, const comm::Group& ranks, IndexArray keys,
                         Index entries, std::span<const Index> cuts, Guard guard)
    : call_(context),
      guard_(std::move(guard)),
      routes_(ranks, order_by_owner(keys, entries, cuts)) {}

/// Fills `sources_`, and returns how many go to each rank.
std::vector<Index> Distributed::order_by_owner(IndexArray keys, Index entries,
                                               std::span<const Index> cuts) {
  std::vector<Index> counts(cuts.size() - 1);
  guard_([&] {
    call_.report(0);
    call_.context().require_host_memory(real_product(entries, 2 * sizeof(Index)), Call::purpose);
    Array<Index> owners(entries);
    sources_.resize(entries);
    call_.cpu_step("cut", real_product(entries, index_bytes(keys)), [&] {
      for_each_index(entries, call_.threads(), [&](Index k) {
        owners[k] = std::ranges::upper_bound(cuts, index_at(keys, k)) - cuts.begin() - 1;
      });
      const std::vector<Index> starts = counting_sort<Index>(
          owners, std::ssize(counts), call_.threads(), [](Index /*target*/) {},
          [this](Index source, Index target) { sources_[target] = source; });
      for (std::size_t k = 0; k < counts.size(); ++k) counts[k] = starts[k + 1] - starts[k];
    });
  });
  return counts;
}

void Distributed::run(const TensorJob& job) {
  const Index leaving = std::ssize(sources_);
  const auto value_bytes = static_cast<Index>(job.values.bytes);
  const std::size_t order = job.pattern.shape.size();
  Array<Index> outbox;  // for one array at a time
  std::vector<Array<Index>> coordinates(order);
  Array<std::byte> values;
  guard_([&] {
    const Index outbox_size = leaving * std::max<Index>(value_bytes / Index{sizeof(Index)}, 1);
    const double arriving = real_product(entries(), order * sizeof(Index) + value_bytes);
    call_.context().require_host_memory(arriving + real_product(outbox_size, sizeof(Index)),
                                        Call::purpose);
    call_.hold(arriving);
    outbox.resize(outbox_size);
    for (Array<Index>& mode : coordinates) mode.resize(entries());
    values.resize(entries() * value_bytes);
  });

  std::vector<IndexArray> arrived;
  for (std::size_t mode = 0; mode < order; ++mode) {
    with_indices(job.pattern.coordinates[mode], [&](const auto* own) {
      for_each_index(leaving, call_.threads(), [&](Index k) { outbox[k] = own[sources_[k]]; });
    });
    routes_.pass(outbox.data(), coordinates[mode].data(), sizeof(Index));
    arrived.emplace_back(coordinates[mode].data());
  }
  MovedValues packing = job.values;
  packing.to = outbox.data();
  for_each_range(leaving, call_.threads(), [&](Range part) {
    gather_values(packing, part, [this](Index k) { return sources_[k]; });
  });
  routes_.pass(outbox.data(), values.data(), value_bytes);
  call_.context().ledger().add(routes_.step("exchange"));
  outbox = Array<Index>();
  sources_ = Array<Index>();

  TensorJob local = job;
  local.pattern = {job.pattern.shape, entries(), arrived};
  local.values.from = values.data();
  guard_([&] { host_arrays::run(call_, local); });
}

std::vector<Index> balanced_cuts(std::span<const Index> keys, Index length, int ranks) {
  // A share is then off by about 1 / sqrt(samples_per_rank), which is 1.6%.
  constexpr Index samples_per_rank = 4096;
  std::vector<Index> cuts(ranks + 1);
  cuts.back() = length;
  if (keys.empty()) return cuts;
  std::vector<Index> sample(samples_per_rank * ranks);
  SplitMix random(1);
  for (Index& key : sample) key = keys[random() % keys.size()];
  std::ranges::sort(sample);
  for (int rank = 1; rank < ranks; ++rank) cuts[rank] = sample[rank * samples_per_rank];
  return cuts;
}

}  // namespace yoke::transpose
