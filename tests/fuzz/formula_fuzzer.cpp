// Any text is refused, or is a driver that can be evaluated and written as CUDA.

#include <cstdlib>

#include "bsde/cpu/worker.hpp"
#include "bsde/equation/source.hpp"
#include "yoke/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  namespace bsde = yoke::bsde;
  const bsde::Equation equation(
      {.dimension = 3, .terminal = "1", .driver = std::string(data, data + size)});
  const std::array x{1.0, -2.0, 0.0};
  bsde::cpu::Worker(equation).driver(0.5, x.data(), 2, x.data());
  const std::string source = bsde::kernel_source(equation, bsde::Job::Kind::value);
  if (std::ranges::count(source, '{') != std::ranges::count(source, '}')) std::abort();
  return 0;
} catch (const yoke::InputError&) {
  return 0;
}
