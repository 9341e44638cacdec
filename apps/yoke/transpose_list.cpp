#include "transpose_list.hpp"

#include <algorithm>

#include "core/pages.hpp"
#include "rank_report.hpp"
#include "sparse/transpose/distributed.hpp"

namespace yoke::cli {
namespace {

/// The cost of sorting one byte on a core, in GEMM-equivalent flops.
constexpr double flops_per_sorted_byte = 50;

/// What the other ranks need to know about the input, besides its shape.
struct Header {
  io::ValueType type;
  Index entries = 0;
  bool conjugate = false;
};

MovedValues moved_values(const io::EntryList& from, io::EntryList& to, bool conjugate) {
  MovedValues values;
  values.from = from.values.data();
  values.to = to.values.data();
  values.bytes = from.type.bytes;
  values.conjugate = conjugate && from.type.kind == io::ValueType::Kind::complex;
  return values;
}

/// A list of `entries` zeros.
io::EntryList room(ContextState& context, std::vector<Index> shape, io::ValueType type,
                   Index entries) {
  io::EntryList list{.shape = std::move(shape), .type = type};
  list.coordinates.resize(list.shape.size());
  context.require_host_memory(real_product(entries, list.bytes_per_entry()), "a block of entries");
  const int threads = context.host().info().units;
  for (std::vector<Index>& mode : list.coordinates) mode = large_vector<Index>(entries, threads);
  list.values = large_vector<char>(entries * type.bytes, threads);
  return list;
}

/// Sends `counts[k]` of the entries to rank k, as the step `name`, and returns those received.
io::EntryList passed(Invocation& invocation, const char* name, const io::EntryList& list,
                     std::vector<Index> counts) {
  comm::AllToAll routes(invocation.ranks().all(), std::move(counts));
  io::EntryList arrived = room(invocation.context(), list.shape, list.type, routes.incoming());
  for (int mode = 0; mode < list.order(); ++mode) {
    routes.pass(list.coordinates[mode].data(), arrived.coordinates[mode].data(), sizeof(Index));
  }
  routes.pass(list.values.data(), arrived.values.data(), list.type.bytes);
  invocation.context().ledger().add(routes.step(name));
  return arrived;
}

/// A transposition chooses its own device, so the context must name the rank's device to keep it
/// there.
ContextOptions confined_to(device::Device& binding, ContextState& context, int sharers) {
  return {
      .device = binding.info().id(),
      .threads = context.host().info().units,
      .memory_limit = static_cast<std::size_t>(std::max(context.budget(binding) / sharers, 1.0)),
      .progress = [&context](const Progress& progress) {
        context.report(progress);
        return true;
      }};
}

io::EntryList transposed_block(Invocation& invocation, device::Device& binding,
                               const io::EntryList& block, std::span<const int> modes,
                               std::span<const Index> cuts, bool conjugate) {
  const Ranks& ranks = invocation.ranks();
  ContextState context(confined_to(binding, invocation.context(), ranks.bindings().sharers));
  transpose::Distributed transposition(context, ranks.all(), block.coordinates[modes[0]].data(),
                                       block.entries(), cuts);
  std::vector<Index> shape(modes.size());
  std::ranges::transform(modes, shape.begin(), [&](int mode) { return block.shape[mode]; });
  io::EntryList output = room(context, shape, block.type, transposition.entries());

  std::vector<IndexArray> sources;
  std::vector<IndexOutput> targets;
  for (int mode = 0; mode < block.order(); ++mode) {
    sources.emplace_back(block.coordinates[mode].data());
    targets.emplace_back(output.coordinates[mode].data());
  }
  transposition.run({{block.shape, block.entries(), sources},
                     modes,
                     targets,
                     moved_values(block, output, conjugate)});
  for (const Step& step : context.ledger().steps()) invocation.context().ledger().add(step);
  return output;
}

}  // namespace

io::EntryList transposed(Context& context, const io::EntryList& input, std::span<const int> modes,
                         bool conjugate) {
  ContextState& state = context.state();
  state.require_memory(state.host(), real_product(input.entries(), input.bytes_per_entry()),
                       "the result");
  const int threads = state.host().info().units;
  io::EntryList output{.type = input.type,
                       .values = large_vector<char>(std::ssize(input.values), threads)};
  std::vector<IndexArray> sources;
  std::vector<IndexOutput> targets;
  for (int mode = 0; mode < input.order(); ++mode) {
    output.shape.push_back(input.shape[modes[mode]]);
    sources.emplace_back(input.coordinates[mode].data());
    targets.emplace_back(
        output.coordinates.emplace_back(large_vector<Index>(input.entries(), threads)).data());
  }
  transpose_tensor(context, {input.shape, input.entries(), sources}, modes, targets,
                   moved_values(input, output, conjugate));
  return output;
}

io::EntryList transposed_on_ranks(Invocation& invocation, const io::EntryList& input,
                                  std::vector<int> modes, bool conjugate) {
  const comm::Group& ranks = invocation.ranks().all();
  const bool leads = invocation.ranks().leads();
  Header header{input.type, input.entries(), conjugate};
  ranks.broadcast(std::span(&header, 1), 0);
  modes = ranks.share(std::move(modes));
  io::EntryList nothing{.shape = ranks.share(input.shape), .type = header.type};
  nothing.coordinates.resize(modes.size());
  const std::vector<Index> cuts =
      ranks.share(leads ? transpose::balanced_cuts(input.coordinates[modes[0]],
                                                   input.shape[modes[0]], ranks.size())
                        : std::vector<Index>());

  const double bytes = real_product(2, header.entries, nothing.bytes_per_entry()) / ranks.size();
  device::Device& binding = invocation.bind_rank(
      {.flops = flops_per_sorted_byte * bytes, .transfer_bytes = bytes, .runs_on_opencl = true});
  const io::EntryList block = transposed_block(
      invocation, binding,
      passed(invocation, "deal", leads ? input : nothing, even_deal(ranks, header.entries)), modes,
      cuts, header.conjugate);
  io::EntryList output = passed(invocation, "gather", block, {block.entries()});
  report_ranks(invocation);
  return output;
}

}  // namespace yoke::cli
