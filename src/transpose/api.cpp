#include <fmt/format.h>

#include <limits>

#include "core/array.hpp"
#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "device/context_state.hpp"
#include "transpose/checks.hpp"
#include "transpose/fibers.hpp"
#include "transpose/matrix.hpp"
#include "transpose/tensor.hpp"
#include "yoke/error.hpp"
#include "yoke/transpose.hpp"

namespace yoke {
namespace {

using transpose::index_bytes;

/// One call's dealings with its context.
class Call {
 public:
  explicit Call(ContextState& context) : context_(context) {
    constexpr const char* reason = "transposition runs only on the CPU so far";
    const std::string& backend = context.request().backend;
    if (backend != "auto" && backend != "cpu") {
      throw DeviceError(fmt::format("{}; ask for the device cpu or auto, not {}", reason, backend));
    }
    context.use(context.host().info(), reason);
  }

  [[nodiscard]] int threads() const { return context_.host().info().units; }

  [[nodiscard]] transpose::Poll poll() const {
    return [this](double fraction) { context_.report({"transpose", fraction}); };
  }

  void start(double scratch_bytes) const {
    context_.require_memory(context_.host(), scratch_bytes, "the transposition");
    poll()(0);
  }

  /// The ledger counts what must be read and written once, however many passes that took.
  void finish(const MovedValues& values, Index entries, double pattern_bytes) const {
    transpose::conjugate_output(values, entries, threads());
    context_.ledger().add({.name = "transpose",
                           .device = "cpu",
                           .calls = 1,
                           .seconds = clock_.seconds(),
                           .bytes = pattern_bytes + real_product(2, entries, values.bytes)});
  }

 private:
  ContextState& context_;
  Stopwatch clock_;
};

/// The caller's values, as the cargo of a transposition.
struct GivenValues {
  const MovedValues& values;

  [[nodiscard]] Index value_bytes(Index entries) const {
    transpose::check_values(values, entries);
    return static_cast<Index>(values.bytes);
  }
  static double scratch_bytes(Index /*entries*/) { return 0; }
  [[nodiscard]] MovedValues load(Index /*entries*/, int /*threads*/) const { return values; }
};

/// Where each entry of the output came from, in 32 bits if that is enough.
class Permutation {
 public:
  static Index value_bytes(Index entries) {
    return entries <= std::numeric_limits<std::int32_t>::max() ? 4 : 8;
  }
  static double scratch_bytes(Index entries) {
    return real_product(2, entries, value_bytes(entries));
  }

  /// The entries' own numbers are the values whose transposition gives the permutation.
  MovedValues load(Index entries, int threads) {
    entries_ = entries;
    return value_bytes(entries) == 4 ? narrow_.number(entries, threads)
                                     : wide_.number(entries, threads);
  }

  void drop_numbers() {
    narrow_.numbers = Array<std::int32_t>();
    wide_.numbers = Array<Index>();
  }

  [[nodiscard]] Index entries() const { return entries_; }
  [[nodiscard]] IndexArray sources() const {
    return value_bytes(entries_) == 4 ? IndexArray(narrow_.sources.data()) : wide_.sources.data();
  }

 private:
  template <class Int>
  struct Arrays {
    Array<Int> numbers;
    Array<Int> sources;

    MovedValues number(Index entries, int threads) {
      numbers.resize(entries);
      sources.resize(entries);
      for_each_index(entries, threads, [&](Index k) { numbers[k] = static_cast<Int>(k); });
      return {numbers.data(), sources.data()};
    }
  };

  Index entries_ = 0;
  Arrays<std::int32_t> narrow_;
  Arrays<Index> wide_;
};

/// `cargo` is `GivenValues` or a `Permutation`, which is not made until all has been checked.
template <class Cargo>
void run(ContextState& context, const CompressedPattern& pattern, const CompressedOutput& output,
         Cargo& cargo) {
  const Call call(context);
  const Index entries = transpose::check_matrix(pattern, output, call.threads());
  const Index entry_bytes = index_bytes(output.indices) + cargo.value_bytes(entries);
  const transpose::MatrixTransposer transposer(pattern, call.threads());
  if (!transposer.has_valid_indices()) transpose::check_indices(pattern);
  call.start(transposer.scratch_bytes(entry_bytes) + cargo.scratch_bytes(entries));
  const MovedValues values = cargo.load(entries, call.threads());
  transposer.run(output, values, call.poll());
  call.finish(values, entries,
              real_product(entries, index_bytes(pattern.indices) + index_bytes(output.indices)) +
                  real_product(pattern.lines + 1, index_bytes(pattern.starts)) +
                  real_product(pattern.length + 1, index_bytes(output.starts)));
}

template <class Cargo>
void run(ContextState& context, const CoordinatePattern& pattern, std::span<const int> modes,
         std::span<const IndexOutput> output, Cargo& cargo) {
  const Call call(context);
  const Index entries = pattern.entries;
  transpose::check_tensor(pattern, modes, output, call.threads());
  call.start(transpose::bytes_to_permute_modes(entries) + cargo.scratch_bytes(entries));
  const MovedValues values = cargo.load(entries, call.threads());
  transpose::permute_modes(pattern, modes, output, values, call.threads(), call.poll());
  Index entry_bytes = 0;
  for (const IndexArray mode : pattern.coordinates) entry_bytes += index_bytes(mode);
  for (const IndexOutput mode : output) entry_bytes += index_bytes(mode);
  call.finish(values, entries, real_product(entries, entry_bytes));
}

/// The size of the arrays of a `FiberPattern` or a `FiberOutput`.
template <class Tree>
double tree_bytes(const Tree& tree) {
  double bytes = 0;
  for (std::size_t level = 0; level < tree.nodes.size(); ++level) {
    bytes += real_product(tree.nodes[level], index_bytes(tree.indices[level]));
    if (level == tree.starts.size()) break;
    bytes += real_product(tree.nodes[level] + 1, index_bytes(tree.starts[level]));
  }
  return bytes;
}

template <class Cargo>
void run(ContextState& context, const FiberPattern& pattern, std::span<const int> modes,
         const FiberOutput& output, Cargo& cargo) {
  const Call call(context);
  const Index entries = transpose::check_fibers(pattern, modes, output, call.threads());
  call.start(transpose::bytes_to_permute_fibers(pattern, modes) + cargo.scratch_bytes(entries));
  const MovedValues values = cargo.load(entries, call.threads());
  transpose::permute_fibers(pattern, modes, output, values, call.threads(), call.poll());
  call.finish(values, entries, tree_bytes(pattern) + tree_bytes(output));
}

}  // namespace

void transpose_matrix(Context& context, const CompressedPattern& pattern,
                      const CompressedOutput& output, const MovedValues& values) {
  const GivenValues cargo{values};
  run(context.state(), pattern, output, cargo);
}

void transpose_tensor(Context& context, const CoordinatePattern& pattern,
                      std::span<const int> modes, std::span<const IndexOutput> output,
                      const MovedValues& values) {
  transpose::check_values(values, pattern.entries);
  const GivenValues cargo{values};
  run(context.state(), pattern, modes, output, cargo);
}

void transpose_tensor(Context& context, const FiberPattern& pattern, std::span<const int> modes,
                      const FiberOutput& output, const MovedValues& values) {
  transpose::check_values(values, pattern.nodes.empty() ? 0 : pattern.nodes.back());
  const GivenValues cargo{values};
  run(context.state(), pattern, modes, output, cargo);
}

struct TransposePlan::State {
  template <class... Arguments>
  explicit State(Context& owner, const Arguments&... arguments)
      : context(owner.state().shared_from_this()) {
    run(*context, arguments..., permutation);
    permutation.drop_numbers();
  }

  std::shared_ptr<ContextState> context;
  Permutation permutation;
};

TransposePlan::TransposePlan(Context& context, const CompressedPattern& pattern,
                             const CompressedOutput& output)
    : state_(std::make_shared<State>(context, pattern, output)) {}

TransposePlan::TransposePlan(Context& context, const CoordinatePattern& pattern,
                             std::span<const int> modes, std::span<const IndexOutput> output)
    : state_(std::make_shared<State>(context, pattern, modes, output)) {}

TransposePlan::TransposePlan(Context& context, const FiberPattern& pattern,
                             std::span<const int> modes, const FiberOutput& output)
    : state_(std::make_shared<State>(context, pattern, modes, output)) {}

void TransposePlan::apply(const MovedValues& values) const {
  const Call call(*state_->context);
  const Index entries = state_->permutation.entries();
  const IndexArray sources = state_->permutation.sources();
  transpose::check_values(values, entries);
  call.start(0);
  for_each_range(entries, call.threads(), [&](Range targets) {
    transpose::with_indices(sources, [&](const auto* typed) {
      transpose::gather_values(values, targets, [typed](Index k) { return typed[k]; });
    });
  });
  call.finish(values, entries, real_product(entries, index_bytes(sources)));
}

}  // namespace yoke
