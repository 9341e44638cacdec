// What it costs to compile a kernel, and to launch one.

#include <cstdlib>
#include <random>

#include "core/stopwatch.hpp"
#include "suite/group_sums.hpp"
#include "suite/harness.hpp"
#include "suite/overheads/add.cl.hpp"
#include "suite/overheads/count.cl.hpp"
#include "suite/registration.hpp"
#include "suite/scan/kernels.cl.hpp"
#include "suite/verify.hpp"

namespace yoke::suite {
namespace {

constexpr std::array stages{"CreateFromSource", "BuildProgram", "ExtractKernel", "Cleanup"};

/// Adds a trial to each stage, and says what is wrong with the program's answer.
std::string compile_once(Harness& harness, device::Source source, std::span<Trials> trials) {
  const int salt = harness.settings().smoke ? 1 : static_cast<int>(std::random_device()() >> 8);
  source.constants["SALT"] = salt;
  auto time_next = [&, stage = 0](const auto& action) mutable {
    const Stopwatch clock;
    action();
    trials[stage++].values.push_back(clock.seconds());
  };
  std::unique_ptr<device::Program> program;
  device::Kernel* add = nullptr;
  time_next([&] { program = harness.runtime().create(source); });
  time_next([&] { program->build(); });
  time_next([&] { add = &program->kernel("add"); });

  const Data<int> counts = harness.input<int>(device::group_items, [](Index k) { return k; });
  const Data<int> sums = harness.input<int>(device::group_items, [](Index) { return 0; });
  (*add)(harness.queue(), {1}, counts.data(), counts.data(), sums.data());
  std::string failure = compare(harness.fetch(sums), 1, [&](Index k) { return 2 * k + salt; });
  time_next([&] { program.reset(); });
  return failure;
}

void compile(Harness& harness, const char* attribute, const device::Source& source) {
  std::vector<Trials> trials(stages.size(), {harness.on_cuda() ? "NVRTC" : "OpenCL"});
  std::string failure;
  for (int pass = harness.settings().smoke ? 1 : 3; pass > 0 && failure.empty(); --pass) {
    failure = compile_once(harness, source, trials);
  }
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    if (!failure.empty()) trials[stage] = {trials[stage].route, {}, failure};
    harness.report({stages[stage], attribute, "sec", 1, true}, {trials[stage]});
  }
}

void run_kernel_compile(Harness& harness) {
  const char* const binaries = std::getenv("YOKE_OPENCL_LOAD");
  if (!harness.on_cuda() && binaries != nullptr && *binaries != '\0') {
    return harness.omit("the kernels are precompiled");
  }
  const std::string add = embedded::overheads_add;
  compile(harness, "short_kernel", {"short", add});
  compile(harness, "long_kernel", with_group_sums("long", embedded::scan_kernels + add));
}

/// Each launch is waited for, so this is the time from the call until the host sees the completion.
void run_queue_delay(Harness& harness) {
  device::Program& program = harness.runtime().program({"count", embedded::overheads_count});
  constexpr int batch = 4;
  const device::Grid grid{harness.settings().smoke ? 1 : 256};
  for (const int distinct : {1, 2, 4}) {
    std::vector<device::Kernel*> kernels(distinct);
    for (int k = 0; k < distinct; ++k) kernels[k] = &program.kernel(fmt::format("count_{}", k));
    const Data<int> launches = harness.input<int>(distinct, [](Index) { return 0; });
    int batches = 0;
    const auto run = [&] {
      ++batches;
      for (int k = 0; k < batch; ++k) {
        (*kernels[k % distinct])(harness.queue(), grid, launches.data());
        harness.finish();
      }
    };
    const Trials trials = harness.measure(
        {.name = shared_kernel, .run = run, .by_wall_clock = true, .keeps_cache = true}, [&] {
          return compare(harness.fetch(launches), 1,
                         [&](Index) { return batches * batch / distinct; });
        });
    harness.report({"SSDelay", fmt::format("{}Kernel{}", distinct, distinct > 1 ? "s" : ""), "ms",
                    1e3 / batch, true},
                   {trials});
  }
}

}  // namespace

void add_overheads(Catalog& catalog) {
  catalog.push_back(
      {"KernelCompile", 0, "compiling kernels", run_kernel_compile, Runs::off_the_cpu});
  catalog.push_back(
      {"QueueDelay", 0, "launching empty kernels", run_queue_delay, Runs::off_the_cpu});
}

}  // namespace yoke::suite
