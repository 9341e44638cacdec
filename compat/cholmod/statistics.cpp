#include "statistics.hpp"

#include <fmt/format.h>

#include <array>

#include "session.hpp"

namespace yoke::cholmod {
namespace {

struct Counter {
  size_t& calls;
  double& seconds;
};

struct Routine {
  std::string_view step;
  std::string_view title;
  Counter cpu;
  Counter gpu;
};

std::array<Routine, 4> routines_of(cholmod_common& c) {
  return {{
      {"syrk",
       "SYRK",
       {c.cholmod_cpu_syrk_calls, c.cholmod_cpu_syrk_time},
       {c.cholmod_gpu_syrk_calls, c.cholmod_gpu_syrk_time}},
      {"gemm",
       "GEMM",
       {c.cholmod_cpu_gemm_calls, c.cholmod_cpu_gemm_time},
       {c.cholmod_gpu_gemm_calls, c.cholmod_gpu_gemm_time}},
      {"potrf",
       "POTRF",
       {c.cholmod_cpu_potrf_calls, c.cholmod_cpu_potrf_time},
       {c.cholmod_gpu_potrf_calls, c.cholmod_gpu_potrf_time}},
      {"trsm",
       "TRSM",
       {c.cholmod_cpu_trsm_calls, c.cholmod_cpu_trsm_time},
       {c.cholmod_gpu_trsm_calls, c.cholmod_gpu_trsm_time}},
  }};
}

/// Of the steps of that name, or of all if it is empty, on the CPU or else on a GPU.
Step total(const std::vector<Step>& ledger, std::string_view name, bool on_gpu) {
  Step sum;
  for (const Step& step : ledger) {
    if ((step.device != "cpu") != on_gpu || (!name.empty() && step.name != name)) continue;
    sum.calls += step.calls;
    sum.seconds += step.seconds;
    sum.flops += step.flops;
  }
  return sum;
}

/// Why some of the table's times are 0 although their routines ran.
std::string_view caveat(const FactorizationRecord& record, double timed_seconds) {
  if (timed_seconds == 0) return "note: this factorization was timed only as a whole\n";
  if (record.device.id == "cpu") return "";
  return "note: GPU kernels are fused, so GEMM's time includes SYRK, and POTRF's includes TRSM\n";
}

}  // namespace

void fill_counters(cholmod_common& common, const std::vector<Step>& ledger,
                   const CholeskyAnalysis& analysis) {
  for (const Routine& routine : routines_of(common)) {
    for (const bool on_gpu : {false, true}) {
      const Step step = total(ledger, routine.step, on_gpu);
      const Counter& counter = on_gpu ? routine.gpu : routine.cpu;
      counter.calls = step.calls;
      counter.seconds = step.seconds;
    }
  }
  common.cholmod_assemble_time = total(ledger, "assembly", false).seconds;
  common.cholmod_assemble_time2 = total(ledger, "assembly", true).seconds;
  common.gpuMemorySize = static_cast<size_t>(analysis.device_bytes);
  common.gpuKernelTime = total(ledger, "", true).seconds;
  common.gpuFlops = static_cast<std::int64_t>(total(ledger, "", true).flops);
}

void gpu_stats(const Call& call) {
  cholmod_common& common = call.common;
  if (common.print < 2) return;
  std::string text = "\nCHOLMOD GPU/CPU statistics:\n";
  double cpu_seconds = 0;
  double gpu_seconds = 0;
  for (const auto& [step, title, cpu, gpu] : routines_of(common)) {
    text += fmt::format("{:5} CPU calls {:12} time {:12.4e}\n", title, cpu.calls, cpu.seconds);
    text += fmt::format("{:5} GPU calls {:12} time {:12.4e}\n", "", gpu.calls, gpu.seconds);
    cpu_seconds += cpu.seconds;
    gpu_seconds += gpu.seconds;
  }
  text += fmt::format("time in the BLAS: CPU {:12.4e} GPU {:12.4e} total: {:12.4e}\n", cpu_seconds,
                      gpu_seconds, cpu_seconds + gpu_seconds);
  text += fmt::format("assembly time {:12.4e}  {:12.4e}\n", common.cholmod_assemble_time,
                      common.cholmod_assemble_time2);
  if (common.yoke_state != nullptr && !Session::of(call).latest.device.id.empty()) {
    const FactorizationRecord& record = Session::of(call).latest;
    text += fmt::format("factorization time {:12.4e} on {} ({}): {}\n{}", record.seconds,
                        record.device.id, record.device.name, record.device.reason,
                        caveat(record, cpu_seconds + gpu_seconds));
  }
  fputs(text.c_str(), stdout);
}

}  // namespace yoke::cholmod
