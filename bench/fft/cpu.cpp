// compare-fft [--tuning] [--peer mkl|fftw] [--seed N] [--precision float|double] [--threads N|all]
//             [--simd NAME]
//
// The CPU's FFT beside MKL, or FFTW with FFTW_MEASURE: on the same arrays, taking turns. Each row
// is printed when it is ready. --simd holds yoke, and not its peer, to an instruction set.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <map>
#include <string>
#include <thread>

#include "core/host_limits.hpp"
#include "fft/cpu/engine.hpp"
#include "fft/plan_cache.hpp"
#include "peers.hpp"
#include "yoke/yoke.hpp"

namespace yoke::bench {
namespace {

template <class T>
void run_yoke(Context& context, const FftPlan& plan, const Case& job, Arrays<T>& arrays) {
  auto* const out = reinterpret_cast<std::complex<T>*>(arrays.output.data());
  if (job.is_real) return plan.execute(context, arrays.input.data(), out);
  plan.execute(context, reinterpret_cast<const std::complex<T>*>(arrays.input.data()), out);
}

Context context_for(int threads, const fft::cpu::Tuning& tuning) {
  Context context({.device = "cpu", .threads = threads});
  device::Device& cpu = context.state().host();
  cpu.cache<fft::PlanCache>([&] {
    return std::make_unique<fft::PlanCache>(cpu, fft::cpu::make_engine(cpu.info(), tuning));
  });
  return context;
}

std::vector<double> reference_output(const Case& job) {
  Arrays<double> arrays(job);
  arrays.fill();
  plan_fftw(job, arrays, 1, FFTW_ESTIMATE)();
  return {arrays.output.begin(), arrays.output.end()};
}

/// Throws unless what `run` writes is right to so many epsilons, in the L2 norm.
template <class T>
void require_right(const std::function<void()>& run, std::span<T> output,
                   std::span<const double> reference, double epsilons = 15) {
  std::ranges::fill(output, 0);
  run();
  double error = 0;
  double size = 0;
  for (std::size_t k = 0; k < reference.size(); ++k) {
    error += (output[k] - reference[k]) * (output[k] - reference[k]);
    size += reference[k] * reference[k];
  }
  const double relative = std::sqrt(error / size);
  if (!(relative < epsilons * std::numeric_limits<T>::epsilon())) {
    throw NumericalError(fmt::format("a transform has the error {:.2g}", relative));
  }
}

/// The best time of a run within a short burst, in which `together` are timed at once.
double best_seconds(const std::function<void()>& run, int together = 1) {
  double best = std::numeric_limits<double>::infinity();
  const Stopwatch burst;
  for (int runs = 0; runs < 2 || burst.seconds() < 0.01; ++runs) {
    const Stopwatch clock;
    for (int k = 0; k < together; ++k) run();
    best = std::min(best, clock.seconds() / together);
  }
  return best;
}

struct Setting {
  bool is_against_mkl;
  int threads;
  fft::cpu::Tuning tuning;
};

/// The peer's time over yoke's, after both answers are checked.
template <class T>
double ratio_for(const Case& job, const Setting& setting, std::span<const double> reference) {
  Arrays<T> arrays(job);
  const std::function<void()> peers = setting.is_against_mkl
                                          ? plan_mkl(job, arrays, setting.threads)
                                          : plan_fftw(job, arrays, setting.threads, FFTW_MEASURE);
  arrays.fill();
  Context context = context_for(setting.threads, setting.tuning);
  const FftPlan plan = job.plan();
  const std::function<void()> ours = [&] { run_yoke(context, plan, job, arrays); };
  require_right(ours, arrays.output, reference);
  require_right(peers, arrays.output, reference, 1000);  // MKL is at 22 for a factor of 29

  // Idle threads spin for some milliseconds, and would take the cores from the other library's.
  const auto timed = [&](const std::function<void()>& run) {
    if (setting.threads > 1) std::this_thread::sleep_for(std::chrono::milliseconds(30));
    return best_seconds(run, static_cast<int>(std::max(1.0, 1e6 / job.flops())));
  };
  double seconds = std::numeric_limits<double>::infinity();
  double peer_seconds = seconds;
  for (int round = 0; round < 3; ++round) {
    peer_seconds = std::min(peer_seconds, timed(peers));
    seconds = std::min(seconds, timed(ours));
  }
  return peer_seconds / seconds;
}

/// What a call of a plan takes beyond its transform, on one thread.
double overhead_seconds(const fft::cpu::Tuning& tuning) {
  const Case job{{64}};
  Arrays<double> arrays(job);
  arrays.fill();
  Context context = context_for(1, tuning);
  const FftPlan plan = job.plan();
  device::Device& cpu = context.state().host();
  const auto bare = fft::cpu::make_engine(cpu.info(), tuning)->prepare({.axes = {{job.size()}}});
  const fft::cpu::Table<std::byte> scratch(static_cast<Index>(bare->scratch_bytes()));
  const fft::Operands operands{arrays.input.data(), arrays.output.data(), nullptr, scratch.data()};
  device::Queue& queue = cpu.queue(device::Priority::high);
  const fft::Checkpoint none;
  return best_seconds([&] { run_yoke(context, plan, job, arrays); }, 1000) -
         best_seconds([&] { bare->run(queue, operands, none); }, 1000);
}

void print_now(const std::string& line) {
  fmt::print("{}\n", line);
  std::fflush(stdout);
}

using Options = std::map<std::string, std::string>;

/// A column of the table.
struct Series {
  Setting setting;
  bool is_double;
  std::vector<double> ratios = {};
};

std::vector<Series> series_for(const Options& options, const fft::cpu::Tuning& tuning) {
  std::vector<int> teams{1, default_thread_count()};
  if (options.contains("--threads")) {
    teams = {options.at("--threads") == "all" ? teams.back() : std::stoi(options.at("--threads"))};
  }
  teams.erase(std::ranges::unique(teams).begin(), teams.end());
  std::vector<Series> all;
  for (const int threads : teams) {
    for (const bool is_double : {false, true}) {
      if (options.contains("--precision") && (options.at("--precision") == "double") != is_double)
        continue;
      all.push_back({{options.at("--peer") == "mkl", threads, tuning}, is_double});
    }
  }
  return all;
}

void compare_all(const Options& options, const fft::cpu::Tuning& tuning) {
  std::vector<Series> all = series_for(options, tuning);
  const auto print_row = [&](const std::string& first, auto cell) {
    std::string row = "| " + first + " |";
    for (Series& series : all) row += fmt::format(" {} |", cell(series));
    print_now(row);
  };
  print_now(
      fmt::format("{} against yoke with {}; seed {}\n",
                  all.front().setting.is_against_mkl ? mkl_version() : std::string(fftw_version),
                  tuning.instructions->name, options.at("--seed")));
  print_row("ratio; threads", [](const Series& series) {
    return fmt::format("{}; {}", series.is_double ? "double" : "float", series.setting.threads);
  });
  print_row("---", [](const Series&) { return "--:"; });
  for (const Case& job : draw_cases(std::stoull(options.at("--seed")))) {
    const std::vector<double> reference = reference_output(job);
    print_row(job.name(), [&](Series& series) {
      const auto measure = series.is_double ? ratio_for<double> : ratio_for<float>;
      return fmt::format("{:.2f}",
                         series.ratios.emplace_back(measure(job, series.setting, reference)));
    });
  }
  print_row("mean; worst", [](const Series& series) {
    double logarithms = 0;
    for (const double ratio : series.ratios) logarithms += std::log(ratio);
    return fmt::format("{:.2f}; {:.2f}", std::exp(logarithms / real_product(series.ratios.size())),
                       std::ranges::min(series.ratios));
  });
  print_now(
      fmt::format("\nA call adds {:.0f} ns to its transform.", 1e9 * overhead_seconds(tuning)));
}

/// What each step of tuning buys on one large transform.
void compare_tuning_steps(const fft::cpu::Tuning& best) {
  const Case job{{1 << 24}};
  const std::vector<double> reference = reference_output(job);
  Arrays<double> arrays(job);
  arrays.fill();
  const FftPlan plan = job.plan();
  print_now("| 2^24 points in double | ms | GFLOP/s |\n|---|--:|--:|");
  const auto time_step = [&](const std::string& name, int threads, const fft::cpu::Tuning& tuning) {
    Context context = context_for(threads, tuning);
    const std::function<void()> run = [&] { run_yoke(context, plan, job, arrays); };
    require_right(run, arrays.output, reference);
    const double seconds = best_seconds(run);
    print_now(
        fmt::format("| {} | {:.1f} | {:.1f} |", name, 1e3 * seconds, job.flops() / seconds / 1e9));
  };
  const fft::cpu::InstructionSet& plainest = fft::cpu::instruction_sets().back();
  time_step(plainest.name, 1, {&plainest, false});
  time_step(best.instructions->name, 1, {best.instructions, false});
  time_step("and blocked for the cache", 1, best);
  time_step(fmt::format("and {} threads", default_thread_count()), default_thread_count(), best);
}

void run(const std::vector<std::string>& arguments) {
  const std::vector<std::string> valued{"--peer", "--seed", "--precision", "--threads", "--simd"};
  Options options{{"--peer", "mkl"}, {"--seed", "1"}};
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const std::string& name = arguments[k];
    if (name != "--tuning" && (std::ranges::count(valued, name) == 0 || ++k == arguments.size())) {
      throw InputError(name + " is not an option, or lacks its value");
    }
    options[name] = arguments[k];
  }
  fft::cpu::Tuning tuning;
  if (options.contains("--simd")) {
    const auto& sets = fft::cpu::instruction_sets();
    const auto found = std::ranges::find(sets, options["--simd"], &fft::cpu::InstructionSet::name);
    if (found == sets.end()) throw InputError("this processor has no " + options["--simd"]);
    tuning.instructions = &*found;
  }
  fftwf_init_threads();
  fftw_init_threads();
  return options.contains("--tuning") ? compare_tuning_steps(tuning) : compare_all(options, tuning);
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  try {
    yoke::bench::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "compare-fft: {}\n", error.what());
    return 1;
  }
}
