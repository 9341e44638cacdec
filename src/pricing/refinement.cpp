#include "pricing/refinement.hpp"

#include <bit>
#include <numeric>

#include "core/array.hpp"
#include "device/step_log.hpp"
#include "pricing/chunks.hpp"
#include "pricing/cpu/sweeps.hpp"
#include "pricing/kernels.hpp"

namespace yoke::pricing {
namespace {

using device::Copy;

constexpr int first_sweeps = Extrapolation::min_results;

/// Tasks whose workspaces differ by less than a factor of 1.5 are of one class, unless only one of
/// them is staged. The largest come first.
constexpr int class_count = 4 * std::bit_width(unsigned{max_workspace_size});

int class_of(const Terms& terms, const Task& task) {
  const auto last = static_cast<unsigned>(workspace_size(terms, task.nodes) - 1);
  const int width = static_cast<int>(std::bit_width(last));
  const int size = 2 * width - 2 + static_cast<int>(last >> (width - 2) & 1);
  return class_count - 2 * size - (is_staged(terms, task) ? 2 : 1);
}

/// The sweeps that one contract needs next.
struct Wish {
  struct Sweep {
    Task task;
    int workspace = 0;
    int size_class = 0;
    int place = 0;  ///< among the round's tasks
  };

  int count = 0;
  double node_steps = 0;
  std::array<Sweep, first_sweeps> sweeps;
};

struct HostSweep {
  int place;  ///< among the round's tasks
  SweepResult result = {};
};

/// The arrays in the device's workspace.
struct DeviceArrays {
  DeviceArrays(ContextState& context, device::Device& device, Index contracts, Index period_count,
               Index stage_count) {
    const Index task_count = first_sweeps * contracts;
    const auto bytes = contracts * sizeof(Terms) + period_count * sizeof(Period) +
                       stage_count * sizeof(Stage) +
                       task_count * (sizeof(SweepResult) + sizeof(Task));
    terms =
        reinterpret_cast<Terms*>(context.workspace(device, static_cast<Index>(bytes), "pricing"));
    periods = reinterpret_cast<Period*>(terms + contracts);
    stages = reinterpret_cast<Stage*>(periods + period_count);
    results = reinterpret_cast<SweepResult*>(stages + stage_count);
    tasks = reinterpret_cast<Task*>(results + task_count);
  }

  Terms* terms;
  Period* periods;
  Stage* stages;
  SweepResult* results;
  Task* tasks;
};

class Refinement {
 public:
  Refinement(ContextState& context, device::Device& device, std::span<const Terms> book, Goal goal,
             std::span<Estimate> found)
      : context_(context),
        device_(device),
        kernels_(kernels_for(device)),
        threads_(context.host().info().units),
        book_(book),
        found_(found),
        grids_(book.size()),
        wishes_(book.size()),
        waiting_(book.size()),
        tasks_(first_sweeps * book.size()),
        results_(tasks_.size()),
        queue_(device.queue(device::Priority::high)),
        steps_(device, context.ledger()) {
    std::iota(waiting_.begin(), waiting_.end(), 0);
    const int limit = kernels_.workspace_limit();
    std::atomic<bool> has_stages = false;
    for_each_contract(std::ssize(book), threads_, [&](Index k) {
      grids_[k] = {book[k], goal, limit};
      plan_next(static_cast<int>(k));
      if (book[k].stage_count > 0 && !has_stages) has_stages = true;
    });
    if (has_stages) pool_schedules();
    upload_terms();
  }

  /// No work may outlive the host's arrays, even on an exception.
  ~Refinement() { device_.abandon(); }
  Refinement(const Refinement&) = delete;
  Refinement& operator=(const Refinement&) = delete;

  [[nodiscard]] Terms* terms() const { return arrays_->terms; }

  void run(const RoundOptions& options) {
    meanwhile_ = options.meanwhile;
    while (!waiting_.empty()) {
      const double left = static_cast<double>(waiting_.size()) / static_cast<double>(grids_.size());
      plan_round();
      if (options.shares_long_sweeps) choose_for_host();
      run_round({"price", std::lerp(options.to, options.from, left)});
      take_results();
    }
  }

 private:
  /// Copies the terms, with their periods and stages in two arrays.
  void pool_schedules() {
    std::vector<std::pair<Index, Index>> starts{{0, 0}};
    for (const Terms& terms : book_) {
      const auto [periods, stages] = starts.back();
      starts.emplace_back(periods + terms.period_count, stages + terms.stage_count);
    }
    periods_.resize(starts.back().first);
    stages_.resize(starts.back().second);
    moved_terms_.resize(book_.size());
    arrays_.emplace(context_, device_, std::ssize(book_), std::ssize(periods_),
                    std::ssize(stages_));
    for_each_contract(std::ssize(book_), threads_, [&](Index k) {
      Terms& terms = moved_terms_[k] = book_[k];
      const auto [period, stage] = starts[k];
      std::copy_n(terms.periods, terms.period_count, periods_.data() + period);
      std::copy_n(terms.stages, terms.stage_count, stages_.data() + stage);
      terms.periods = arrays_->periods + period;
      terms.stages = arrays_->stages + stage;
    });
  }

  void upload_terms() {
    if (!arrays_) arrays_.emplace(context_, device_, std::ssize(book_), 0, 0);
    const Terms* const terms = moved_terms_.empty() ? book_.data() : moved_terms_.data();
    queue_.upload(Copy::array(terms, arrays_->terms, std::ssize(book_)), threads_);
    if (!periods_.empty())
      queue_.upload(Copy::array(periods_.data(), arrays_->periods, std::ssize(periods_)), threads_);
    if (!stages_.empty())
      queue_.upload(Copy::array(stages_.data(), arrays_->stages, std::ssize(stages_)), threads_);
  }

  /// Asks for a contract's next sweeps, or stores its estimate if it needs none.
  void plan_next(int contract) {
    GridRefinement& grids = grids_[contract];
    const Terms& terms = book_[contract];
    Wish& wish = wishes_[contract] = {};
    const int wanted = grids.is_finished() ? 0 : grids.has_results() ? 1 : first_sweeps;
    while (wish.count < wanted && grids.can_refine()) {
      const Task task = grids.next_task(contract, wish.node_steps);
      wish.sweeps[wish.count++] = {task, workspace_size(terms, task.nodes), class_of(terms, task)};
    }
    if (wish.count == 0) found_[contract] = grids.estimate();
  }

  /// Takes at most about half a second of work, since GPU work cannot be cancelled. The threads
  /// sort its tasks into runs, by counting.
  void plan_round() {
    struct Part {
      std::array<Run, class_count> runs;
      double node_steps = 0;
    };
    const double budget = 0.1 * device_.info().peak_flops / flops_per_node_step;
    constexpr Index grain = 512;
    std::vector<Part> parts(ceil_div(std::ssize(waiting_), grain));
    const auto for_each_sweep = [&](auto body) {
      for_each_task(std::ssize(parts), threads_, [&](Index part, int) {
        for (Index k = part * grain; k < std::min((part + 1) * grain, std::ssize(waiting_)); ++k) {
          Wish& wish = wishes_[waiting_[k]];
          for (Wish::Sweep& sweep : std::span(wish.sweeps).first(wish.count))
            body(parts[part], sweep, wish.node_steps / wish.count);
        }
      });
    };
    for_each_sweep([](Part& part, const Wish::Sweep& sweep, double node_steps) {
      part.runs[sweep.size_class].include({0, 1, sweep.task.nodes, sweep.workspace});
      part.node_steps += node_steps;
    });
    std::size_t taken = 0;
    for (node_steps_ = 0; taken < parts.size() && node_steps_ <= budget; ++taken)
      node_steps_ += parts[taken].node_steps;
    parts.resize(taken);
    in_round_ = std::min(std::ssize(parts) * grain, std::ssize(waiting_));

    runs_.clear();
    task_count_ = 0;
    for (int size_class = 0; size_class < class_count; ++size_class) {
      Run run{.first = task_count_, .is_staged = size_class % 2 == 0};
      for (Part& part : parts) {
        part.runs[size_class].first = run.first + run.count;
        run.include(part.runs[size_class]);
      }
      task_count_ += run.count;
      if (run.count > 0) runs_.push_back(run);
    }
    for_each_sweep([&](Part& part, Wish::Sweep& sweep, double /*node_steps*/) {
      sweep.place = part.runs[sweep.size_class].first++;
      tasks_[sweep.place] = sweep.task;
    });
  }

  /// A GPU takes a microsecond for each step of a sweep, however few there are, and a core a third
  /// of that. So of a large book's last sweeps, the host takes the rarest and longest, for about
  /// two milliseconds of its threads' time.
  void choose_for_host() {
    const Index most = std::min<Index>(device_.info().units, std::ssize(book_) / 500);
    const double budget = 2e6 * threads_;
    on_host_.clear();
    host_node_steps_ = 0;
    std::erase_if(runs_, [&](const Run& run) {
      if (run.count > most) return false;
      double node_steps = 0;
      for (Task task : std::span(tasks_).subspan(run.first, run.count)) {
        node_steps += size_task(book_[task.contract], task);
      }
      if (host_node_steps_ + node_steps > budget) return false;
      host_node_steps_ += node_steps;
      for (int k = 0; k < run.count; ++k) on_host_.push_back({run.first + k});
      return true;
    });
  }

  void sweep_on_host() {
    if (on_host_.empty()) return;
    const Stopwatch clock;
    for_each_task(std::ssize(on_host_), threads_, [&](Index k, int) {
      const Task& task = tasks_[on_host_[k].place];
      on_host_[k].result = cpu::sweep(cpu::vector_units().front(), book_[task.contract], task);
    });
    context_.ledger().add({"sweep", context_.host().info().id(), 1, clock.seconds(),
                           flops_per_node_step * host_node_steps_});
  }

  void run_round(const Progress& progress) {
    if (!runs_.empty()) launch_runs();
    sweep_on_host();
    if (!runs_.empty()) fetch_results(progress);
    for (const auto& [place, result] : on_host_) results_[place] = result;
  }

  /// The runs go to all queues in turn, so that a few long sweeps do not leave the device idle.
  void launch_runs() {
    queue_.upload(Copy::array(tasks_.data(), arrays_->tasks, task_count_), threads_);
    const double flops = flops_per_node_step * (node_steps_ - host_node_steps_);
    steps_.run(queue_, {.name = "sweep", .flops = flops}, [&] {
      const device::EventPtr uploaded = queue_.record();
      const auto others = std::span(device::priorities).subspan(1);
      for (const device::Priority priority : others) device_.queue(priority).wait(*uploaded);
      for (std::size_t k = 0; k < runs_.size(); ++k) {
        kernels_.sweep(device_.queue(device::priorities[k % device::queue_count]),
                       {arrays_->terms, arrays_->tasks, arrays_->results, runs_[k]});
      }
      for (const device::Priority priority : others) queue_.wait(*device_.queue(priority).record());
    });
  }

  void fetch_results(const Progress& progress) {
    const device::EventPtr swept = steps_.latest_end();
    while (meanwhile_ && !swept->wait_for({})) {
      if (!meanwhile_()) meanwhile_ = {};
    }
    context_.await(device_, *swept, progress);
    queue_.download(Copy::array(arrays_->results, results_.data(), task_count_), threads_);
    context_.finish(device_, queue_, progress);
    steps_.collect();
  }

  void take_results() {
    for_each_contract(in_round_, threads_, [&](Index k) {
      const int contract = waiting_[k];
      const Wish& wish = wishes_[contract];
      for (int sweep = 0; sweep < wish.count; ++sweep)
        grids_[contract].add(results_[wish.sweeps[sweep].place]);
      plan_next(contract);
      if (wish.count == 0) waiting_[k] = -1;
    });
    std::erase(waiting_, -1);
  }

  ContextState& context_;
  device::Device& device_;
  Kernels& kernels_;
  int threads_;
  std::span<const Terms> book_;
  std::span<Estimate> found_;
  Array<GridRefinement> grids_;
  Array<Wish> wishes_;
  std::vector<int> waiting_;
  Array<Terms> moved_terms_;  ///< which point into the device's memory
  Array<Period> periods_;
  Array<Stage> stages_;
  std::optional<DeviceArrays> arrays_;
  SpareWork meanwhile_;  ///< empty once there is none left
  // Of the present round:
  Index in_round_ = 0;  ///< the first of `waiting_`
  int task_count_ = 0;
  double node_steps_ = 0;
  double host_node_steps_ = 0;  ///< among those
  std::vector<Run> runs_;       ///< of the device
  std::vector<HostSweep> on_host_;
  Array<Task> tasks_;
  Array<SweepResult> results_;

  device::Queue& queue_;
  device::StepLog steps_;
};

}  // namespace

Index refinement_bytes(Index periods) {
  // Grading adds stages, of which a span between two events rarely has more than a few.
  constexpr Index stages_per_period = 8;
  return Index{sizeof(Terms) + first_sweeps * (sizeof(Task) + sizeof(SweepResult))} +
         periods * Index{sizeof(Period) + stages_per_period * sizeof(Stage)};
}

void refine_in_rounds(ContextState& context, device::Device& device, std::span<const Terms> book,
                      Goal goal, std::span<Estimate> found, const RoundOptions& options) {
  if (book.empty()) return;
  Refinement refinement(context, device, book, goal, found);
  if (options.tamper) options.tamper(refinement.terms());
  refinement.run(options);
}

}  // namespace yoke::pricing
