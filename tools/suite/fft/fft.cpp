// A batch of complex transforms of 512 points, in place. The inverse is divided by 512.

#include "fft/opencl/engine.hpp"
#include "fft/plan_cache.hpp"
#include "suite/fft/signals.hpp"
#include "suite/harness.hpp"
#include "suite/registration.hpp"

namespace yoke::suite {
namespace {

constexpr Index length = Signals::length;

template <class T>
fft::Problem problem_of(Index lines, fft::Direction direction) {
  return {.precision = sizeof(T) == 8 ? fft::Precision::float64 : fft::Precision::float32,
          .direction = direction,
          .axes = {{length, 1, 1}},
          .batch = {{lines, length, length}},
          .scale = direction == fft::Direction::forward ? 1 : 1.0 / length,
          .in_place = true};
}

/// "yoke, cuFFT" for the library's step "fft (cuFFT)".
std::string library_route(std::string_view step) {
  step.remove_suffix(1);
  return fmt::format("yoke, {}", step.substr(step.find('(') + 1));
}

template <class T>
std::vector<Trials> measure_routes(Harness& harness, const fft::Problem& problem,
                                   const Data<T>& input, const Data<T>& work, const Check& check) {
  device::Device& device = harness.device();
  const device::Current current(device);
  const auto measure = [&](const std::string& name, fft::Executable& transform) {
    const auto scratch = harness.scratch<std::byte>(static_cast<Index>(transform.scratch_bytes()));
    const fft::Operands operands{
        .input = work.data(), .output = work.data(), .scratch = scratch.data()};
    return harness.measure({.name = name,
                            .run = [&] { transform.run(harness.queue(), operands, [](double) {}); },
                            .reset = [&] { harness.copy(input.storage(), work.storage()); }},
                           check);
  };

  std::vector<Trials> routes;
  if (!harness.on_cpu()) {
    routes.push_back(measure(shared_kernel, *fft::opencl::make_engine(device)->prepare(problem)));
  }
  // On OpenCL the shared kernel is the library's engine.
  if (harness.on_cpu() || harness.on_cuda()) {
    fft::Executable& own = fft::PlanCache::of(device).executable(harness.context(), problem, {});
    routes.push_back(measure(library_route(own.name()), own));
  }
  return routes;
}

template <class T>
void run_in(Harness& harness, const Signals& signals, Index bytes) {
  const Index lines = bytes / (2 * length * Index{sizeof(T)});
  const Data<T> input = harness.input<T>(2 * length * lines, Signals::sample);
  const Data<T> work = harness.output<T>(input.size());
  const double flops = real_product(lines, 5, length, std::log2(length));
  for (const auto direction : {fft::Direction::forward, fft::Direction::backward}) {
    const Check check = [&] {
      return compare(harness.fetch(work), harness.threads(),
                     [&](Index at) { return signals.transformed<T>(at, direction); });
    };
    harness.report({.name = fmt::format("{}-FFT{}", by_precision<T>("SP", "DP"),
                                        direction == fft::Direction::forward ? "" : "-INV"),
                    .attribute = fmt::format("N={}", lines * length),
                    .unit = "GFLOPS",
                    .amount = flops / 1e9,
                    .demand = {2 * work.bytes(), flops, arithmetic_of<T>},
                    .transfers = Transfers{work.bytes(), work.bytes()}},
                   measure_routes(harness, problem_of<T>(lines, direction), input, work, check));
  }
}

void run(Harness& harness) {
  const Index bytes = harness.settings().choose(
      {.smoke = 3 * 8192,
       .shoc = {1 << 20, 8 << 20, 96 << 20, 256 << 20},
       .own = harness.large_bytes() / (harness.on_accelerator() ? 2 : 1)});
  const Signals signals(bytes / (2 * length * Index{sizeof(float)}), harness.threads());
  harness.for_each_precision([&]<class T>(T) { run_in<T>(harness, signals, bytes); });
}

}  // namespace

void add_fft(Catalog& catalog) {
  catalog.push_back({"FFT", 1, "a batch of complex transforms of 512 points", run});
}

}  // namespace yoke::suite
