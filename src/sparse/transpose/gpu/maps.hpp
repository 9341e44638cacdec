#pragma once

// Kernels in which each item is a thread's own work. The GPU and the simulated one run this code.

#include <variant>

#include "core/host_and_device.hpp"
#include "sparse/transpose/gpu/pass.hpp"

namespace yoke::transpose::gpu {

struct Number {
  Field numbers;

  constexpr void operator()(Index k) const { numbers.set(k, k); }
};

/// The second half of a value of 16 bytes.
constexpr Field second_half(Field values) {
  return {static_cast<std::uint64_t*>(values.data) + 1, 16};
}

struct Gather {
  Field sources;
  Field from;
  Field to;

  constexpr void operator()(Index k) const {
    const Index source = sources.index_at(k);
    to.set(k, from.at(source));
    if (to.bytes == 16) second_half(to).set(k, second_half(from).at(source));
  }
};

struct Conjugate {
  Field values;

  constexpr void operator()(Index k) const {
    static_cast<std::uint8_t*>(values.data)[(k + 1) * values.bytes - 1] ^= 0x80;
  }
};

/// Cuts sorted keys into the runs that agree in all but the lowest `shift` bits.
struct FindRunStart {
  Field keys;
  Index entries;
  int shift;
  Field starts;

  constexpr void operator()(Index run) const {
    starts.set(run, first_not(entries, [&](Index k) { return keys.index_at(k) >> shift < run; }));
  }
};

/// Adds to a count that other threads add to, and returns what it was. The simulated device has one
/// thread for a kernel.
YOKE_HOST_DEVICE Index fetch_add(Index& count, Index more) {
#ifdef __CUDA_ARCH__
  return static_cast<Index>(atomicAdd(reinterpret_cast<unsigned long long*>(&count), more));
#else
  return (count += more) - more;
#endif
}

/// For each run of a pass. The long ones are listed for the next pass. The others make batches,
/// each from the most runs that agree in the higher bits of the digit and are short together.
struct ListRun {
  Field starts;
  const Range* segments;  ///< or null, for one of all the entries
  Index entries;
  int bits;
  Index tile_size;
  Range* long_runs;  ///< or null if no digits are left. A long run is then cut into batches.
  Batch* batches;
  Status* status;

  YOKE_HOST_DEVICE void operator()(Index run) const {
    if (status->fault != no_fault) return;
    Tally& tally = status->tally;
    int low = 0;
    for (; low < bits && alike(run, low + 1).size() <= tile_size; ++low) {
      if ((run >> low & 1) != 0) return;  // The batch's first run lists it.
    }
    const Range own = alike(run, low);
    if (own.size() > tile_size && long_runs != nullptr) {
      fetch_add(tally.in_long_runs, own.size());
      long_runs[fetch_add(tally.long_runs, 1)] = own;
    } else if (!own.empty()) {
      Batch* batch = batches + fetch_add(tally.batches, ceil_div(own.size(), tile_size));
      for (Index begin = own.begin; begin < own.end; begin += tile_size) {
        const Index size = own.end - begin < tile_size ? own.end - begin : tile_size;
        *batch++ = {begin, static_cast<int>(size), low};
      }
    }
  }

  /// The entries of the runs whose digits differ from this one's only in the `low` lowest bits.
  [[nodiscard]] constexpr Range alike(Index run, int low) const {
    const Index first = run >> low << low;
    const Index end = first + (Index{1} << low);
    if (end >> bits == run >> bits) return {starts.index_at(first), starts.index_at(end)};
    return {starts.index_at(first), segments != nullptr ? segments[run >> bits].end : entries};
  }
};

/// Hands the status to the host, and starts a new tally.
struct Report {
  Status* status;
  Status* on_host;

  constexpr void operator()(Index /*only*/) const {
    *on_host = *status;
    status->tally = {};
  }
};

struct CheckIndex {
  Field indices;
  Index limit;
  int* fault;

  constexpr void operator()(Index k) const {
    if (indices.index_at(k) < 0 || indices.index_at(k) >= limit) *fault = malformed;
  }
};

/// For each of the `count` + 1 starts.
struct CheckStart {
  Runs runs;
  Index total;
  int* fault;

  constexpr void operator()(Index k) const {
    const Index start = runs.starts.index_at(k);
    const bool rises = k == 0 ? start == 0 : start >= runs.starts.index_at(k - 1);
    if (!rises || (k == runs.count && start != total)) *fault = malformed;
  }
};

/// Replaces an entry's node in a tree by its parent, and notes the parent's coordinate.
struct Climb {
  Runs children;
  Field indices;
  Field nodes;
  Field coordinates;

  constexpr void operator()(Index k) const {
    const Index node = nodes.index_at(k);
    const Index parent =
        first_not(children.count, [&](Index p) { return children.starts.index_at(p + 1) <= node; });
    nodes.set(k, parent);
    coordinates.set(k, indices.at(parent));
  }
};

/// An entry's fork is the first level on which it leaves the path of the entry before it.
struct NoteFork {
  Field coordinates;
  int level;
  Field forks;

  constexpr void operator()(Index k) const {
    if (k == 0 || coordinates.at(k) != coordinates.at(k - 1)) forks.set(k, level);
  }
};

/// Flags the nodes, known by their first entries, that share a parent with the node before.
struct FlagLaterChild {
  Field first_entries;
  Field forks;
  int parent_level;
  Field flags;

  constexpr void operator()(Index k) const {
    flags.set(k, static_cast<int>(forks.at(first_entries.index_at(k))) > parent_level);
  }
};

/// Writes the `count` + 1 starts of a level, given its nodes' first children.
struct WriteStart {
  Field first_children;
  Index children;
  Runs level;

  constexpr void operator()(Index k) const {
    level.starts.set(k, k == level.count ? children : first_children.at(k));
  }
};

using Map = std::variant<Number, Gather, Conjugate, FindRunStart, ListRun, Report, CheckIndex,
                         CheckStart, Climb, NoteFork, FlagLaterChild, WriteStart>;

}  // namespace yoke::transpose::gpu
