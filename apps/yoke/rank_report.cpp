#include "rank_report.hpp"

#include <fmt/format.h>

namespace yoke::cli {

void report_ranks(Invocation& invocation) {
  const Ranks& ranks = invocation.ranks();
  if (ranks.all().size() == 1) return;
  const std::string own_steps = to_json(invocation.context().ledger()).dump();
  for (int rank = 0; const std::string& steps : ranks.all().gather(own_steps)) {
    const comm::RankBinding& binding = ranks.bindings().ranks[rank];
    invocation.result()["ranks"].push_back({{"rank", rank++},
                                            {"host", binding.host},
                                            {"device", binding.device},
                                            {"uuid", binding.uuid},
                                            {"cpus", binding.cpus},
                                            {"threads", binding.threads},
                                            {"steps", Json::parse(steps)}});
  }
}

std::string where_it_ran(Invocation& invocation) {
  const Ranks& ranks = invocation.ranks();
  if (ranks.all().size() > 1)
    return fmt::format("Ran on {} ranks:\n{}", ranks.all().size(), ranks.table());
  const DeviceChoice& device = invocation.context().last_device();
  return fmt::format("Ran on {}: {}\n", device.id, device.reason);
}

}  // namespace yoke::cli
