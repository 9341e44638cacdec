// compare-fft [--tuning] [--cases A,B] [--precision float|double] [--threads N|all] [--simd NAME]
//             [--planning-limit SECONDS]
//
// The CPU's FFT beside FFTW with FFTW_MEASURE and its OpenMP threads: forward, out of place, on the
// same arrays, taking turns. Each row is printed when it is ready. --simd holds yoke to an
// instruction set; FFTW has those that its version names, and cannot be held to fewer.

#include <fftw3.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <map>
#include <numeric>
#include <string>

#include "core/array.hpp"
#include "core/host_limits.hpp"
#include "core/random.hpp"
#include "fft/cpu/engine.hpp"
#include "fft/plan_cache.hpp"
#include "yoke/yoke.hpp"

namespace yoke::bench {
namespace {

struct Case {
  std::string name;
  std::vector<int> lengths;
  int batch = 1;
  bool is_real = false;

  [[nodiscard]] Index size() const {
    return std::accumulate(lengths.begin(), lengths.end(), Index{1}, std::multiplies());
  }
  [[nodiscard]] double flops() const {
    return real_product(is_real ? 2.5 : 5, batch, size(), std::log2(size()));
  }
  [[nodiscard]] FftPlan plan() const {
    FftLayout layout{{batch}};
    for (const int length : lengths) {
      layout.axes.push_back(static_cast<int>(layout.shape.size()));
      layout.shape.push_back(length);
    }
    return {is_real ? FftKind::real_forward : FftKind::forward, layout};
  }
};

/// A batch has about 2^20 points in all.
std::vector<Case> all_cases() {
  std::vector<Case> cases;
  for (const int n : {64, 512, 1000, 1009, 4096})
    cases.push_back({std::to_string(n), {n}, (1 << 20) / n});
  for (const int power : {16, 20, 24}) cases.push_back({fmt::format("2^{}", power), {1 << power}});
  cases.push_back({"real-2^20", {1 << 20}, 1, true});
  cases.push_back({"1920x1080", {1080, 1920}});
  cases.push_back({"256^3", {256, 256, 256}});
  return cases;
}

/// FFTW's functions for one precision.
template <class T>
constexpr auto fftw_of() {
  if constexpr (std::is_same_v<T, float>) {
    return std::make_tuple(fftwf_plan_many_dft, fftwf_plan_dft_r2c, fftwf_execute,
                           fftwf_destroy_plan, fftwf_plan_with_nthreads, fftwf_forget_wisdom);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::make_tuple(fftw_plan_many_dft, fftw_plan_dft_r2c, fftw_execute, fftw_destroy_plan,
                           fftw_plan_with_nthreads, fftw_forget_wisdom);
  } else {
    return std::make_tuple(fftwl_plan_many_dft, fftwl_plan_dft_r2c, fftwl_execute,
                           fftwl_destroy_plan, fftwl_plan_with_nthreads, fftwl_forget_wisdom);
  }
}

template <class T>
struct Arrays {
  explicit Arrays(const Case& job)
      : input(job.batch * job.size() * (job.is_real ? 1 : 2)),
        output(job.is_real ? job.size() + 2 : input.size()) {}

  /// With numbers that every precision holds exactly.
  void fill() {
    SplitMix random(1);
    for (T& value : input)
      value = static_cast<T>(static_cast<float>(random() >> 40) * 0x1p-24F - 0.5F);
  }

  Array<T> input;
  Array<T> output;
};

template <class T>
std::function<void()> plan_fftw(const Case& job, Arrays<T>& arrays, int threads, unsigned effort) {
  const auto [plan_complex, plan_real, execute, destroy, use_threads, forget] = fftw_of<T>();
  forget();
  use_threads(threads);
  const auto rank = static_cast<int>(job.lengths.size());
  const auto size = static_cast<int>(job.size());
  auto* const in = reinterpret_cast<T(*)[2]>(arrays.input.data());
  auto* const out = reinterpret_cast<T(*)[2]>(arrays.output.data());
  const std::shared_ptr<std::remove_pointer_t<decltype(plan_real(0, nullptr, nullptr, out, 0))>>
      plan(job.is_real ? plan_real(rank, job.lengths.data(), arrays.input.data(), out, effort)
                       : plan_complex(rank, job.lengths.data(), job.batch, in, nullptr, 1, size,
                                      out, nullptr, 1, size, FFTW_FORWARD, effort),
           destroy);
  return [plan, run = execute] { run(plan.get()); };
}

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

Array<long double> exact_output(const Case& job) {
  Arrays<long double> arrays(job);
  arrays.fill();
  plan_fftw(job, arrays, default_thread_count(), FFTW_ESTIMATE)();
  return std::move(arrays.output);
}

/// The relative L2 error of what `run` writes. Throws if that is not a right answer.
template <class T>
double error_of(const std::function<void()>& run, Array<T>& output,
                const Array<long double>& exact) {
  std::ranges::fill(output, 0);
  run();
  long double error = 0;
  long double size = 0;
  for (std::size_t k = 0; k < exact.size(); ++k) {
    error += (output[k] - exact[k]) * (output[k] - exact[k]);
    size += exact[k] * exact[k];
  }
  const auto relative = static_cast<double>(std::sqrt(error / size));
  if (!(relative < 15 * std::numeric_limits<T>::epsilon())) {
    throw NumericalError(fmt::format("a transform has the error {:.2g}", relative));
  }
  return relative;
}

/// The best time of a short burst of runs.
double best_seconds(const std::function<void()>& run) {
  double best = std::numeric_limits<double>::infinity();
  const Stopwatch burst;
  for (int runs = 0; runs < 3 || burst.seconds() < 0.04; ++runs) {
    const Stopwatch clock;
    run();
    best = std::min(best, clock.seconds());
  }
  return best;
}

void print_now(const std::string& line) {
  fmt::print("{}\n", line);
  std::fflush(stdout);
}

/// Prints a row, and returns its ratio.
template <class T>
double compare(const Case& job, int threads, const fft::cpu::Tuning& tuning,
               const Array<long double>& exact) {
  Arrays<T> arrays(job);
  const Stopwatch measuring;
  const std::function<void()> fftw = plan_fftw(job, arrays, threads, FFTW_MEASURE);
  const double fftw_planning = measuring.seconds();
  arrays.fill();

  Context context = context_for(threads, tuning);
  const Stopwatch describing;
  const FftPlan plan = job.plan();
  double planning = describing.seconds();
  const std::function<void()> ours = [&] { run_yoke(context, plan, job, arrays); };
  const double error = error_of(ours, arrays.output, exact);
  const double fftw_error = error_of(fftw, arrays.output, exact);
  planning += context.ledger().front().seconds;

  double seconds = std::numeric_limits<double>::infinity();
  double fftw_seconds = seconds;
  for (int round = 0; round < 5; ++round) {
    fftw_seconds = std::min(fftw_seconds, best_seconds(fftw));
    seconds = std::min(seconds, best_seconds(ours));
  }
  print_now(fmt::format(
      "| {}{} | {} | {} | {:.1f} | {:.1f} | {:.2f} | {:.0f} | {:.2f} | {:.1e} | {:.1e} |",
      job.batch > 1 ? "batch of " : "", job.name, sizeof(T) == 4 ? "float" : "double", threads,
      job.flops() / fftw_seconds / 1e9, job.flops() / seconds / 1e9, fftw_seconds / seconds,
      1e3 * fftw_planning, 1e3 * planning, fftw_error, error));
  return fftw_seconds / seconds;
}

using Options = std::map<std::string, std::string>;

void compare_all(const Options& options, const fft::cpu::Tuning& tuning) {
  const auto wants = [&](const std::string& option, const std::string& value) {
    return !options.contains(option) ||
           (',' + options.at(option) + ',').find(',' + value + ',') != std::string::npos;
  };
  std::vector<int> teams{1, default_thread_count()};
  if (options.contains("--threads")) {
    teams = {options.at("--threads") == "all" ? teams.back() : std::stoi(options.at("--threads"))};
  }
  teams.erase(std::ranges::unique(teams).begin(), teams.end());
  print_now(
      fmt::format("{} against yoke with {}; rates in GFLOP/s\n\n| case | precision | threads | "
                  "FFTW | yoke | ratio | "
                  "FFTW plans, ms | yoke plans, ms | FFTW's error | yoke's error "
                  "|\n|---|---|--:|--:|--:|--:|--:|--:|--:|--:|",
                  static_cast<const char*>(fftw_version), tuning.instructions->name));
  std::vector<double> ratios;
  for (const Case& job : all_cases()) {
    if (!wants("--cases", job.name)) continue;
    const Array<long double> exact = exact_output(job);
    for (const int threads : teams) {
      if (wants("--precision", "float"))
        ratios.push_back(compare<float>(job, threads, tuning, exact));
      if (wants("--precision", "double"))
        ratios.push_back(compare<double>(job, threads, tuning, exact));
    }
  }
  if (ratios.empty()) throw InputError("no case has that name and precision");
  double logarithms = 0;
  for (const double ratio : ratios) logarithms += std::log(ratio);
  print_now(fmt::format("\nGeometric mean {:.2f}, least {:.2f}",
                        std::exp(logarithms / static_cast<double>(ratios.size())),
                        std::ranges::min(ratios)));
}

/// What each step of tuning buys on one large transform.
void compare_tuning_steps(const fft::cpu::Tuning& best) {
  const Case job{"2^24", {1 << 24}};
  const Array<long double> exact = exact_output(job);
  Arrays<double> arrays(job);
  arrays.fill();
  const FftPlan plan = job.plan();
  print_now("| 2^24 points in double | ms | GFLOP/s |\n|---|--:|--:|");
  const auto time_step = [&](const std::string& name, int threads, const fft::cpu::Tuning& tuning) {
    Context context = context_for(threads, tuning);
    const std::function<void()> run = [&] { run_yoke(context, plan, job, arrays); };
    error_of(run, arrays.output, exact);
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
  const std::vector<std::string> valued{"--cases", "--precision", "--threads", "--simd",
                                        "--planning-limit"};
  Options options;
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
  fftwl_init_threads();
  if (options.contains("--planning-limit")) {
    fftwf_set_timelimit(std::stod(options["--planning-limit"]));
    fftw_set_timelimit(std::stod(options["--planning-limit"]));
    print_now("FFTW may plan for only " + options["--planning-limit"] + " s a case");
  }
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
