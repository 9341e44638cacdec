#include "burn/burner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "burn/load.hpp"
#include "core/units.hpp"
#include "device/buffer.hpp"
#include "yoke/error.hpp"

namespace yoke::burn {
namespace {

using suite::Factors;
using Tell = std::function<void(const Note&)>;

/// A batch is the steps whose tallies come back together. While the host reads one, the others
/// keep the device busy. All their launches fit in a CUDA stream, which holds about a thousand.
constexpr Index max_batch_steps = 48;
constexpr Index batches_in_flight = 3;
constexpr double batch_seconds = 0.05;

constexpr double min_bytes = 16 * mebibyte;

/// Phases of about 10 s, long enough for power and clocks to settle. Those of a long burn grow, so
/// that its timeline stays legible.
Index rotations_for(double seconds) {
  return std::clamp<Index>(std::lround(seconds / 40), 1, 30);
}

struct Running {
  std::unique_ptr<Load> load;
  Index next_step = 0;
  Index batch_steps = 1;
  Index faults = 0;
};

struct Batch {
  Running* source;
  Range steps;
  double work;
  Index phase;
  const Tally* tallies;  ///< on the host
  device::EventPtr end;
};

class Burner {
 public:
  Burner(BurnContext burn, const Settings& settings, const Tell& tell)
      : burn_(burn),
        settings_(settings),
        tell_(tell),
        tallies_(device(), max_batch_steps),
        host_tallies_(burn.kernels.pinned(batches_in_flight * max_batch_steps * sizeof(Tally))) {}

  ~Burner() { device().abandon(); }
  Burner(const Burner&) = delete;
  Burner& operator=(const Burner&) = delete;

  void prepare() {
    const double free = burn_.free_bytes();
    const double usable = std::max(free - settings_.reserved_bytes, 0.0);
    burn_.context.require_memory(device(), min_bytes, "a burn");
    const double target = std::min(share_of_memory * usable, burn_.context.memory_limit());
    if (target < min_bytes) {
      throw MemoryError(
          fmt::format("a burn needs {} on {}, but only {} are free",
                      format_bytes(min_bytes / share_of_memory + settings_.reserved_bytes),
                      device().info().id(), format_bytes(free)));
    }
    ready_.free_bytes = free;

    const double each = target / 8;
    const Kernels& kernels = burn_.kernels;
    if (kernels.has_doubles()) add(make_products(burn_, Factors::fp64, each));
    add(make_products(burn_, kernels.has_tensor_cores() ? Factors::fp16 : Factors::fp32, each));
    if (kernels.has_doubles()) add(make_round_trips(burn_, each));
    double left = target;
    for (const LoadInfo& load : ready_.loads) left -= load.bytes;
    add(make_patterns(burn_, left, (1 - share_of_memory) / 2 * usable));
    tell_(ready_);
  }

  void run() {
    const Index phases = rotations_for(settings_.seconds) * std::ssize(loads_);
    const double phase_seconds = settings_.seconds / static_cast<double>(phases);
    window_seconds_ = phase_seconds / 20;
    clock_ = {};
    last_end_ = burn_.kernels.queue().record();
    for (Index phase = 0; phase < phases; ++phase) {
      Running& running = loads_[phase % loads_.size()];
      const Index least = running.next_step + running.load->min_steps();
      const double end = real_product(phase + 1, phase_seconds);
      while (running.next_step < least || clock_.seconds() < end) {
        enqueue(running, phase);
        if (std::ssize(in_flight_) == batches_in_flight) collect();
      }
    }
    while (!in_flight_.empty()) collect();
    close_window();
  }

 private:
  [[nodiscard]] device::Device& device() const { return burn_.kernels.device(); }

  /// A load whose first answer is wrong has no reference result, and is skipped.
  void add(std::unique_ptr<Load> load) {
    const std::string wrong = load->prepare();
    ready_.loads.push_back(load->info());
    if (!wrong.empty()) {
      ready_.loads.back().bytes = 0;
      return tell_(Fault{.load = load->info().name, .place = wrong});
    }
    loads_.push_back({std::move(load)});
  }

  void enqueue(Running& running, Index phase) {
    device::Queue& queue = burn_.kernels.queue();
    const Range steps{running.next_step, running.next_step + running.batch_steps};
    running.next_step = steps.end;
    queue.fill(tallies_.data(), 0, steps.size() * sizeof(Tally));
    double work = 0;
    for (Index step = steps.begin; step < steps.end; ++step) {
      work += running.load->enqueue({.number = step,
                                     .tally = {tallies_.data(), step - steps.begin},
                                     .inject_fault = settings_.inject_fault && step == 0});
    }
    Tally* const landing = reinterpret_cast<Tally*>(host_tallies_.get()) +
                           batches_++ % batches_in_flight * max_batch_steps;
    queue.copy(device::Copy::array(tallies_.data(), landing, steps.size()));
    in_flight_.push_back({&running, steps, work, phase, landing, queue.record()});
  }

  /// Waits for the oldest batch and records its results.
  void collect() {
    const Batch batch = std::move(in_flight_.front());
    in_flight_.pop_front();
    if (batch.phase != phase_) {
      close_window();
      phase_ = batch.phase;
      window_.load = batch.source->load->info().name;
      tell_(PhaseStart{window_.load, window_.end});
    }
    BurnContext::await(*batch.end);
    const double seconds = batch.end->seconds_since(*std::exchange(last_end_, batch.end));
    const double steps_wanted = real_product(batch.steps.size(), batch_seconds) / seconds;
    batch.source->batch_steps = std::lround(std::clamp<double>(steps_wanted, 1, max_batch_steps));

    window_.end = clock_.seconds();
    window_.seconds += seconds;
    window_.work += batch.work;
    window_.steps += batch.steps.size();
    for (Index k = 0; k < batch.steps.size(); ++k) {
      const Tally& tally = batch.tallies[k];
      if (tally.wrong_words != 0) note(*batch.source, batch.steps.begin + k, tally);
    }
    if (window_.seconds >= window_seconds_) close_window();
    burn_.context.report({window_.load, std::min(window_.end / settings_.seconds, 1.0)});
  }

  void note(Running& source, Index step, const Tally& tally) {
    ++window_.wrong_steps;
    if (++source.faults > max_faults_reported) return;
    tell_(Fault{window_.load, window_.end, source.load->place_of(step, tally), tally.wrong_words,
                fmt::format("{:#018x}", tally.found), fmt::format("{:#018x}", tally.expected)});
  }

  void close_window() {
    if (window_.steps > 0) tell_(window_);
    window_ = {.load = window_.load, .end = window_.end};
  }

  BurnContext burn_;
  Settings settings_;
  const Tell& tell_;
  device::Buffer<Tally> tallies_;
  std::shared_ptr<std::byte> host_tallies_;  ///< for the tallies of each batch in flight
  Ready ready_;
  std::vector<Running> loads_;

  Stopwatch clock_;
  double window_seconds_ = 0;
  std::deque<Batch> in_flight_;
  Index batches_ = 0;
  device::EventPtr last_end_;
  Index phase_ = -1;  ///< of the latest batch that was collected
  Window window_;
};

}  // namespace

void run(ContextState& context, Kernels& kernels, const Settings& settings, const Tell& tell) {
  Burner burner({context, kernels}, settings, tell);
  burner.prepare();
  burner.run();
}

}  // namespace yoke::burn
