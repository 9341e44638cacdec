#include "bsde/equation/program.hpp"

#include "bsde/cpu/program.hpp"
#include "bsde/equation/source.hpp"
#include "device/module.hpp"
#include "device/task_device.hpp"

namespace yoke::bsde {
namespace {

constexpr std::size_t max_programs_kept = 32;

struct Compiled {
  std::map<std::string, std::shared_ptr<Program>> by_source;
};

}  // namespace

std::shared_ptr<Program> make_program(device::Device& device, const Equation& equation,
                                      Job::Kind kind) {
  if (device::runs_host_kernels(device)) return cpu::make_program(equation, kind);

  auto& kept = device.kernels<Compiled>([] { return std::make_unique<Compiled>(); }).by_source;
  const std::string source = kernel_source(equation, kind);
  if (const auto found = kept.find(source); found != kept.end()) return found->second;
  if (kept.size() == max_programs_kept) kept.clear();
  auto& module = device::load_module<CompilerModule>("bsde-" + device.info().backend);
  const std::string code = module.compile(source, device.info().architecture);
  return kept[source] = module.load(device, code, threads_per_chunk(equation.dimension, kind));
}

}  // namespace yoke::bsde
