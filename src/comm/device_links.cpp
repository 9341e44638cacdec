#include "comm/device_links.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "device/buffer.hpp"
#include "device/module.hpp"

namespace yoke::comm {
namespace {

bool share_a_gpu(std::span<const RankBinding> ranks) {
  std::set<std::string> gpus;
  return !std::ranges::all_of(
      ranks, [&](const RankBinding& binding) { return gpus.insert(binding.uuid).second; });
}

/// NCCL refuses two ranks on one GPU of one host. It does serve them, through sockets, if each
/// claims to be a host of its own. What the user has set stands.
void pose_as_separate_hosts(std::span<const RankBinding> ranks, int rank) {
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment yet
  setenv("NCCL_HOSTID", fmt::format("{}-{}", ranks[rank].host, rank).c_str(), 0);
  if (std::ranges::count(ranks, ranks[rank].host, &RankBinding::host) == std::ssize(ranks)) {
    setenv("NCCL_SOCKET_IFNAME", "lo", 0);
    setenv("NCCL_IB_DISABLE", "1", 0);
  }
  // NOLINTEND(concurrency-mt-unsafe)
}

}  // namespace

std::optional<Route> parse_route(std::string_view text) {
  if (text == "auto") return Route::automatic;
  if (text == "nccl") return Route::nccl;
  if (text == "host") return Route::host;
  return std::nullopt;
}

DeviceTransportModule& nccl_module() {
  return device::load_module<DeviceTransportModule>("nccl");
}

DeviceLinks choose_route(Route asked, std::span<const RankBinding> ranks) {
  const auto on_cpu = std::ranges::find(ranks, "cpu", &RankBinding::device);
  if (asked == Route::nccl && on_cpu != ranks.end()) {
    throw DeviceError(
        fmt::format("NCCL joins GPUs, but rank {} runs on the CPU", on_cpu - ranks.begin()));
  }
  if (asked != Route::automatic) return {asked, "asked for"};
  if (on_cpu != ranks.end()) return {Route::host, "not every rank has a GPU"};
  if (share_a_gpu(ranks)) return {Route::host, "ranks share a GPU"};
  return {Route::nccl, "each rank has a GPU of its own"};
}

DeviceLinks link_devices(const Group& ranks, const Bindings& bindings, Route asked) {
  if (ranks.size() == 1) return {Route::host, "there is one rank"};
  asked = ranks.share(std::vector{asked}).front();
  DeviceLinks links = choose_route(asked, bindings.ranks);
  if (links.route != Route::nccl || !bindings.gpu) return links;

  if (share_a_gpu(bindings.ranks)) pose_as_separate_hosts(bindings.ranks, ranks.rank());
  DeviceTransportModule* nccl = nullptr;
  std::string problem;
  try {
    nccl = &nccl_module();
  } catch (const DeviceError& error) {
    problem = fmt::format("rank {} cannot use NCCL: {}", ranks.rank(), error.what());
  }
  problem = ranks.first_complaint(problem);
  if (nccl == nullptr || !problem.empty()) {
    if (asked == Route::nccl) throw DeviceError(problem);
    return {Route::host, problem, true};
  }

  const std::string point = ranks.share(ranks.rank() == 0 ? nccl->new_meeting_point() : "");
  ranks.connect_devices(nccl->start(point, ranks.rank(), ranks.size(), bindings.gpu->index));
  links.reason += "; " + nccl->library();
  return links;
}

void open_links(ContextState& context, device::Device& device, const Grid& grid) {
  const Group row = grid.own_row.between_devices();
  const Group column = grid.own_column.between_devices();
  if (!row.carries_device_memory()) return;
  const device::Buffer<double> words(device, column.size());
  device::Queue& queue = device.queue(device::Priority::high);
  queue.fill(words.data(), 0, column.size() * sizeof(double));
  context.finish(device, queue, {"connect", 0});
  const auto word_of = [&](int rank) { return std::span(words.data() + rank, 1); };

  for (int root = 0; root < row.size(); ++root) row.broadcast(word_of(0), root);
  std::vector<Send> sends;
  std::vector<Receive> receives;
  for (int other = 0; other < column.size(); ++other) {
    if (other == column.rank()) continue;
    sends.push_back({other, std::as_bytes(word_of(column.rank()))});
    receives.push_back({other, std::as_writable_bytes(word_of(other))});
  }
  column.exchange(std::move(sends), std::move(receives));
}

}  // namespace yoke::comm
