#pragma once

// Fill-reducing orderings. Each sees only a graph, and gives the same permutation every time.
// Those of other libraries throw `ResourceError` if yoke was built without them.

#include <functional>

#include "sparse/ordering/graph.hpp"
#include "yoke/ordering.hpp"

namespace yoke::ordering {

/// By the method that `options` name, with the context's threads, memory budget and progress.
/// Throws `InputError` for `automatic` and `given`.
Permutation order_by(ContextState& context, const Graph& graph, const OrderingOptions& options);

/// An estimate of the ordering's peak memory.
double working_bytes(const Graph& graph, const OrderingOptions& options, int threads);

/// Throws `InputError` unless it is within its limits.
void check_effort(int effort);

struct DissectionOptions {
  int threads = 1;
  int effort = 1;
  /// Called periodically on the calling thread with the fraction done. It may throw.
  std::function<void(double)> progress;
};

/// Our own parallel nested dissection. The number of threads does not change the result.
Permutation nested_dissection(const Graph& graph, const DissectionOptions& options = {});

/// Approximate minimum degree (Amestoy, Davis and Duff), from SuiteSparse.
Permutation amd(const Graph& graph);
bool has_amd();

/// Multilevel nested dissection (Karypis and Kumar), from METIS.
Permutation metis(const Graph& graph);

/// Whether METIS is there, and its indices are wide enough for this graph.
bool metis_can_order(const Graph& graph);

}  // namespace yoke::ordering
