// Any text, as JSON or YAML, is refused, or is an equation with a value for each component.

#include <cstdlib>

#include "bsde/equation/equation.hpp"
#include "io/formats/bsde_problem.hpp"
#include "yoke/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const yoke::bsde::Equation equation(
      yoke::io::parse_problem({reinterpret_cast<const char*>(data), size}));
  if (std::ssize(equation.volatility) != equation.dimension) std::abort();
  return 0;
} catch (const yoke::InputError&) {
  return 0;
}
