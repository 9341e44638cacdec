#include "bsde/book/refinement.hpp"

#include <bit>
#include <numeric>

#include "bsde/book/kernels.hpp"
#include "core/parallel.hpp"
#include "device/buffer.hpp"
#include "device/step_log.hpp"

namespace yoke::bsde {
namespace {

using device::Buffer;
using device::Copy;

constexpr int first_sweeps = Extrapolation::least_results;

/// Tasks in the order in which they were asked for, and in the order in which they run.
struct Round {
  std::vector<int> contracts;
  std::vector<int> starts{0};  ///< of each contract's tasks
  std::vector<Task> asked;
  std::vector<int> places;  ///< of those among `sorted`
  std::vector<Task> sorted;
  std::vector<Run> runs;
  double node_steps = 0;
};

/// Sorts the tasks into classes whose nodes differ by less than a factor of 1.5, the largest first.
void sort_by_size(Round& round) {
  constexpr int classes = 2 * std::bit_width(unsigned{most_nodes});
  const auto class_of = [](const Task& task) {
    const auto last = static_cast<unsigned>(task.nodes - 1);
    const int width = static_cast<int>(std::bit_width(last));
    return classes - 2 * width + 1 - static_cast<int>(last >> (width - 2) & 1);
  };
  std::array<Run, classes> runs{};
  for (const Task& task : round.asked) {
    Run& run = runs[class_of(task)];
    round.places.push_back(run.count++);
    run.nodes = std::max(run.nodes, task.nodes);
  }
  for (int first = 0; Run& run : runs) {
    run.first = std::exchange(first, first + run.count);
    if (run.count > 0) round.runs.push_back(run);
  }
  round.sorted.resize(round.asked.size());
  for (std::size_t k = 0; k < round.asked.size(); ++k) {
    round.places[k] += runs[class_of(round.asked[k])].first;
    round.sorted[round.places[k]] = round.asked[k];
  }
}

class Refinement {
 public:
  Refinement(ContextState& context, device::Device& device, std::span<const Terms> book, Goal goal)
      : context_(context),
        device_(device),
        kernels_(kernels_for(device)),
        threads_(context.host().info().units),
        grids_(book.size()),
        waiting_(book.size()),
        results_(first_sweeps * book.size()),
        queue_(device.queue(device::Priority::high)),
        steps_(device, context.ledger()),
        device_terms_(device, std::ssize(book)),
        device_tasks_(device, std::ssize(results_)),
        device_results_(device, std::ssize(results_)) {
    std::iota(waiting_.rbegin(), waiting_.rend(), 0);
    const int node_limit = kernels_.node_limit();
    for_each_index(std::ssize(book), threads_,
                   [&](Index k) { grids_[k] = {book[k], goal, node_limit}; });
    queue_.upload(Copy::array(book.data(), device_terms_.data(), std::ssize(book)), threads_);
  }

  [[nodiscard]] Terms* terms() const { return device_terms_.data(); }

  std::vector<Estimate> run(double from, double to) {
    while (!waiting_.empty()) {
      const double left = static_cast<double>(waiting_.size()) / static_cast<double>(grids_.size());
      plan_round();
      run_round({"price", to - (to - from) * left});
      take_results();
    }
    std::vector<Estimate> estimates(grids_.size());
    for_each_index(std::ssize(estimates), threads_,
                   [&](Index k) { estimates[k] = grids_[k].estimate(); });
    return estimates;
  }

 private:
  /// Takes no more than about half a second of work, since a GPU's cannot be cancelled.
  void plan_round() {
    const double budget = 0.1 * device_.info().peak_flops / flops_per_node_step;
    round_ = {};
    while (!waiting_.empty() && round_.node_steps <= budget) {
      const int contract = waiting_.back();
      waiting_.pop_back();
      GridRefinement& grids = grids_[contract];
      for (int k = grids.has_results() ? 1 : first_sweeps; k > 0 && grids.can_refine(); --k) {
        const Task task = round_.asked.emplace_back(grids.next_task(contract));
        round_.node_steps += node_steps_of(task);
      }
      round_.contracts.push_back(contract);
      round_.starts.push_back(static_cast<int>(round_.asked.size()));
    }
    sort_by_size(round_);
  }

  void run_round(const Progress& progress) {
    const Index count = std::ssize(round_.sorted);
    queue_.copy(Copy::array(round_.sorted.data(), device_tasks_.data(), count));
    steps_.run(queue_, {.name = "sweep", .flops = flops_per_node_step * round_.node_steps}, [&] {
      kernels_.sweep(queue_, {device_terms_.data(), device_tasks_.data(), device_results_.data(),
                              round_.runs});
    });
    context_.finish(device_, queue_, progress);
    queue_.copy(Copy::array(device_results_.data(), results_.data(), count));
    context_.finish(device_, queue_, progress);
    steps_.collect();
  }

  void take_results() {
    for_each_index(std::ssize(round_.contracts), threads_, [&](Index k) {
      for (int task = round_.starts[k]; task < round_.starts[k + 1]; ++task) {
        grids_[round_.contracts[k]].add(results_[round_.places[task]]);
      }
    });
    for (const int contract : round_.contracts) {
      if (!grids_[contract].is_finished()) waiting_.push_back(contract);
    }
  }

  ContextState& context_;
  device::Device& device_;
  Kernels& kernels_;
  int threads_;
  std::vector<GridRefinement> grids_;
  std::vector<int> waiting_;
  Round round_;
  std::vector<SweepResult> results_;
  device::Queue& queue_;
  device::StepLog steps_;
  // Last, since freeing them waits for the work that uses all the above.
  Buffer<Terms> device_terms_;
  Buffer<Task> device_tasks_;
  Buffer<SweepResult> device_results_;
};

}  // namespace

double refinement_bytes() {
  return sizeof(Terms) + first_sweeps * (sizeof(Task) + sizeof(SweepResult));
}

std::vector<Estimate> refine_in_rounds(ContextState& context, device::Device& device,
                                       std::span<const Terms> book, Goal goal, double from,
                                       double to, const std::function<void(Terms*)>& tamper) {
  if (book.empty()) return {};
  Refinement refinement(context, device, book, goal);
  if (tamper) tamper(refinement.terms());
  return refinement.run(from, to);
}

}  // namespace yoke::bsde
