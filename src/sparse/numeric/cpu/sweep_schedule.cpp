#include "sparse/numeric/cpu/sweep_schedule.hpp"

#include <algorithm>
#include <span>

#include "core/lists.hpp"

namespace yoke::sparse {
namespace {

using Run = SweepSchedule::Run;

/// With fewer entries, a substitution takes less time than waking the other threads.
constexpr Index min_shared_entries = Index{1} << 17;

/// No subtree has more than 1 / min_subtrees of the factor's entries.
constexpr Index min_subtrees = 96;

/// But none is cut below some ten microseconds of work, since the levels above it cost more.
constexpr Index min_subtree_entries = Index{1} << 13;

struct StagedRun {
  Vertex stage;
  Run run;
};

Index entries_of(const Symbolic& plan, Vertex first, Vertex last) {
  return plan.supernodes[last].offset + plan.supernodes[last].size() -
         plan.supernodes[first].offset;
}

/// The largest subtrees of at most `limit` entries, and each supernode above them.
std::vector<StagedRun> cut_tree(const Symbolic& plan, Index limit) {
  Array<Vertex> first(plan.count());
  std::iota(first.begin(), first.end(), 0);
  for (Vertex s = 0; s < plan.count(); ++s) {
    const Vertex parent = plan.supernodes[s].parent;
    if (parent != none) first[parent] = std::min(first[parent], first[s]);
  }
  std::vector<StagedRun> runs;
  for (Vertex s = plan.count() - 1; s >= 0; s = runs.back().run.first - 1) {
    const bool is_top = entries_of(plan, first[s], s) > limit;
    runs.push_back({is_top ? 1 : 0, {is_top ? s : first[s], s}});
  }
  std::ranges::reverse(runs);

  for (auto child = runs.begin(); child != runs.end(); ++child) {
    const Vertex parent = plan.supernodes[child->run.last].parent;
    if (child->stage == 0 || parent == none) continue;
    const auto last_of = [](const StagedRun& staged) { return staged.run.last; };
    const auto above = parent == child->run.last + 1
                           ? child + 1
                           : std::ranges::lower_bound(child, runs.end(), parent, {}, last_of);
    above->stage = std::max(above->stage, child->stage + 1);
  }
  return runs;
}

void add_stage(const Symbolic& plan, std::span<const Run> runs, SweepSchedule& schedule) {
  if (runs.empty()) return;
  // A path becomes one long run.
  if (runs.size() == 1 && !schedule.stages.empty() && schedule.stages.back().runs.size() == 1 &&
      schedule.runs.back().last + 1 == runs.front().first) {
    schedule.runs.back().last = runs.front().last;
    SweepSchedule::Stage& path = schedule.stages.back();
    path.max_entries =
        std::max(path.max_entries, entries_of(plan, runs.front().first, runs.front().last));
    path.entries += entries_of(plan, runs.front().first, runs.front().last);
    return;
  }
  SweepSchedule::Stage stage{.runs = {std::ssize(schedule.runs)}};
  Index sums = 0;
  for (const Run& run : runs) {
    schedule.runs.push_back({run.first, run.last, sums});
    sums += plan.supernodes[run.last].below;
    stage.entries += entries_of(plan, run.first, run.last);
    stage.max_entries = std::max(stage.max_entries, entries_of(plan, run.first, run.last));
  }
  stage.runs.end = std::ssize(schedule.runs);
  schedule.stages.push_back(stage);
  schedule.max_sums = std::max(schedule.max_sums, sums);
}

}  // namespace

SweepSchedule schedule_sweeps(const Symbolic& plan) {
  if (plan.stored_entries < min_shared_entries) {
    return {.runs = {{0, plan.count() - 1}}, .stages = {{.runs = {0, 1}}}};
  }
  const std::vector<StagedRun> staged =
      cut_tree(plan, std::max(plan.stored_entries / min_subtrees, min_subtree_entries));
  const Index stages = std::ranges::max(staged, {}, &StagedRun::stage).stage + 1;
  std::vector<Index> starts;
  std::vector<Run> runs;
  fill_lists(stages, starts, runs, [&](auto emit) {
    for (const auto& [stage, run] : staged) emit(stage, run);
  });
  SweepSchedule schedule;
  for (Index stage = 0; stage < stages; ++stage) {
    add_stage(plan, {runs.data() + starts[stage], runs.data() + starts[stage + 1]}, schedule);
  }
  return schedule;
}

}  // namespace yoke::sparse
