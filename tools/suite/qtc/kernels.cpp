#include "suite/qtc/kernels.hpp"

#include "suite/qtc/kernels.cl.hpp"

namespace yoke::suite::qtc {

Kernels::Kernels(Harness& harness, const Problem& problem, Data<std::int32_t> output)
    : count(problem.size()),
      points(
          harness.input<std::uint32_t>(count, [&](Index k) { return problem.points[k].packed(); })),
      labels(std::move(output)),
      rows(harness.scratch<std::uint32_t>(count * ceil_div(count, 32))),
      sizes(harness.scratch<std::int32_t>(count)),
      stale(harness.scratch<std::int32_t>(count)),
      progress(harness.scratch<Progress>(1)),
      harness_(harness),
      team_(harness.on_accelerator() && !harness.settings().smoke ? device::group_items : 16),
      program_(harness.runtime().program({"qtc",
                                          embedded::qtc_kernels,
                                          {{"TEAM", team_},
                                           {"COUNT", count},
                                           {"LIMIT", problem.limit()},
                                           {"NUMBER_BITS", number_bits}}})) {}

void Kernels::start() const {
  program_.kernel("start")(harness_.queue(), for_each_point(), labels.data(), stale.data(),
                           progress.data());
}

void Kernels::grow() const {
  program_.kernel("grow")(harness_.queue(), {harness_.full_grid().groups, team_}, points.data(),
                          labels.data(), stale.data(), progress.data(), rows.data(), sizes.data());
}

void Kernels::take_largest() const {
  program_.kernel("take_largest")(harness_.queue(), {1, team_}, rows.data(), sizes.data(),
                                  labels.data(), progress.data());
  program_.kernel("find_stale")(harness_.queue(), for_each_point(), points.data(), rows.data(),
                                labels.data(), stale.data(), progress.data());
}

}  // namespace yoke::suite::qtc
