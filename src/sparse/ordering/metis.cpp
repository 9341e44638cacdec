#include "sparse/ordering/methods.hpp"
#include "yoke/error.hpp"

#ifdef YOKE_HAS_METIS

#include <metis.h>

#include <csignal>
#include <limits>
#include <mutex>
#include <numeric>

namespace yoke::ordering {
namespace {

/// METIS takes over SIGTERM and SIGABRT while it runs, and puts the handlers back without their
/// flags.
class KeptHandler {
 public:
  explicit KeptHandler(int signal) : signal_(signal) { sigaction(signal_, nullptr, &action_); }
  ~KeptHandler() { sigaction(signal_, &action_, nullptr); }
  KeptHandler(const KeptHandler&) = delete;
  KeptHandler& operator=(const KeptHandler&) = delete;

 private:
  int signal_;
  struct sigaction action_{};
};

int node_nd(const Graph& graph, std::vector<idx_t>& order) {
  idx_t n = graph.size();
  std::vector<idx_t> starts(graph.starts.begin(), graph.starts.end());
  std::vector<idx_t> adjacency(graph.indices.begin(), graph.indices.end());
  std::vector<idx_t> place(n);
  // It keeps its random numbers in global state.
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  const KeptHandler on_term(SIGTERM);
  const KeptHandler on_abort(SIGABRT);
  return METIS_NodeND(&n, starts.data(), adjacency.data(), nullptr, nullptr, order.data(),
                      place.data());
}

}  // namespace

Permutation metis(const Graph& graph) {
  if (!metis_can_order(graph)) {
    throw ResourceError("this METIS has 32-bit indices, too few for this matrix; use AMD");
  }
  std::vector<idx_t> order(graph.size());
  std::iota(order.begin(), order.end(), 0);
  const int status = graph.indices.empty() ? METIS_OK : node_nd(graph, order);
  if (status == METIS_ERROR_MEMORY) throw MemoryError("METIS ran out of host memory");
  if (status == METIS_ERROR) {
    // With a valid graph, this is how it reports a SIGTERM that it swallowed. Pass that on.
    static_cast<void>(std::raise(SIGTERM));
    throw Cancelled();
  }
  if (status != METIS_OK) throw Error("METIS refused the graph");
  return {order.begin(), order.end()};
}

bool metis_can_order(const Graph& graph) {
  return std::ssize(graph.indices) < std::numeric_limits<idx_t>::max();
}

}  // namespace yoke::ordering

#else

namespace yoke::ordering {

Permutation metis(const Graph& /*graph*/) {
  throw ResourceError("this yoke was built without METIS. Install it, and build again");
}

bool metis_can_order(const Graph& /*graph*/) {
  return false;
}

}  // namespace yoke::ordering

#endif
