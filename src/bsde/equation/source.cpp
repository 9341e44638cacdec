#include "bsde/equation/source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "bsde/equation/derived_formulas.hpp"
#include "bsde/equation/program.hpp"
#include "core/arithmetic.hpp"

namespace yoke::bsde {
namespace {

using Kind = Formula::Kind;

constexpr const char* frame = R"(#include "bsde/sampling/lanes.hpp"
#include "bsde/sampling/{sampler}.hpp"

namespace yoke::bsde {{
{tables}
struct Worker : {base} {{
  static constexpr bool has_matrix() {{ return {has_matrix}; }}
  static constexpr bool has_formulas() {{ return {has_formulas}; }}
  static constexpr bool uses_z() {{ return {uses_z}; }}
  static constexpr bool is_autonomous() {{ return {is_autonomous}; }}
  static constexpr double t = {horizon};  // for the terminal value
{methods}}};

extern "C" __global__ void __launch_bounds__({threads}, 8) run(const __grid_constant__ Job job) {{
  const int chunk = (blockIdx.x * blockDim.x + threadIdx.x) / {threads_per_chunk};
  Worker worker;
  if (chunk < job.chunks) {call};
}}
}}
)";

/// A method with a statement for each node, and one for each output, which takes the place of the @
/// in its entry of `results`. Lists go into `tables`.
std::string method(std::string_view head, const Formula& formula,
                   const std::vector<std::string>& results, int dimension, std::string& tables) {
  std::vector<std::string> values;  // each node's value, in a loop over c
  std::string body;
  for (const Formula::Node& node : formula.nodes) {
    const std::string name = fmt::format("v{}", values.size());
    const int op = static_cast<int>(node.op);
    const char* const component = node.is_vector ? "[c]" : "[0]";
    if (node.kind == Kind::constant) {
      values.push_back(fmt::format("({:a})", node.values.front()));
    } else if (node.kind == Kind::list) {
      values.push_back(fmt::format("list{}[index(c)]", tables.size()));
      tables += fmt::format("__device__ const double list{}[{}] = {{{:a}}};\n", tables.size(),
                            padded(dimension), fmt::join(node.values, ", "));
    } else if (node.kind == Kind::t || node.kind == Kind::y) {
      values.emplace_back(node.kind == Kind::t ? "t" : "y");
    } else if (node.kind == Kind::parameter) {
      values.push_back(fmt::format("slopes[{}]", node.operands[0]));
    } else if (node.kind == Kind::x || node.kind == Kind::z) {
      values.push_back(fmt::format("{}{}", node.kind == Kind::x ? 'x' : 'z', component));
    } else if (node.kind == Kind::reduction) {
      body += fmt::format(
          "    Vector {0}s; for (int c = 0; c < size(); ++c) {0}s[c] = {1};\n"
          "    const double {0} = reduce<Op({2})>({0}s);\n",
          name, values[node.operands[0]], op);
      values.push_back(name);
    } else {
      const std::string call =
          fmt::format("operate<Op({})>({}, {}, {})", op, values[node.operands[0]],
                      values[node.operands[1]], values[node.operands[2]]);
      body += node.is_vector
                  ? fmt::format("    Vector {0}; for (int c = 0; c < size(); ++c) {0}[c] = {1};\n",
                                name, call)
                  : fmt::format("    const double {} = {};\n", name, call);
      values.push_back(node.is_vector ? name + component : name);
    }
  }
  // In reverse, since the first may be returned.
  for (auto k = results.size(); k-- > 0;) {
    std::string result = results[k];
    body += "    " + result.replace(result.find('@'), 1, values[formula.outputs[k]]) + ";\n";
  }
  return fmt::format("  YOKE_HOST_DEVICE {} const {{\n{}  }}\n", head, body);
}

std::string stepping_methods(const Equation& equation, const DerivedFormulas& derived,
                             std::string& tables) {
  const int n = equation.dimension;
  const auto to_vector = [](const char* name) {
    return fmt::format("for (int c = 0; c < size(); ++c) {}[c] = @", name);
  };
  std::vector<std::string> features(derived.feature_count());
  for (std::size_t k = 0; k < features.size(); ++k)
    features[k] = fmt::format("features[{}] = @", k);
  std::string methods = method("void features(double t, const Vector& x, double* features)",
                               derived.features, features, n, tables);
  methods +=
      method("void gradient(double t, const Vector& x, const double* slopes, Vector& gradient)",
             derived.gradient, {to_vector("gradient")}, n, tables);
  methods += method(
      "double tangent(double t, const Vector& x, double y, const Vector& z, double& growth, "
      "Vector& tilt)",
      derived.tangent, {"return @", "growth = @", to_vector("tilt")}, n, tables);
  // Constant coefficients are arguments, so that one program serves them all.
  constexpr const char* head =
      "void coefficients(double t, const Vector& x, Vector& drift, Vector& volatility)";
  return methods + (equation.has_formulas
                        ? method(head, derived.coefficients,
                                 {to_vector("drift"), to_vector("volatility")}, n, tables)
                        : method(head, {}, {}, n, tables));
}

/// The lanes that share a vector: one if it is short, or else enough for four components each.
int lanes_for(int dimension) {
  if (dimension <= 8) return 1;
  return static_cast<int>(std::min(32U, std::bit_ceil(static_cast<unsigned>(dimension + 3) / 4)));
}

}  // namespace

int threads_per_chunk(int dimension, Job::Kind kind) {
  return steps_through_dates(kind) ? 32 : lanes_for(dimension);
}

std::string kernel_source(const Equation& equation, Job::Kind kind) {
  const auto [sampler, call] =
      kind == Job::Kind::evaluate ? std::pair("points", "evaluate_point(worker, job, chunk)")
      : kind == Job::Kind::picard ? std::pair("picard", "Picard<Worker>(worker, job).run(chunk)")
                                  : std::pair("bounds", "Bounds<Worker>(worker, job).run(chunk)");
  const int n = equation.dimension;
  const int lanes = lanes_for(n);
  const Index count = round_up(ceil_div(n, lanes), 2);
  std::string tables;
  std::string methods =
      method("double terminal(const Vector& x)", equation.terminal, {"return @"}, n, tables);
  methods += method("double obstacle(double t, const Vector& x)", equation.obstacle, {"return @"},
                    n, tables);
  std::string base;
  if (steps_through_dates(kind)) {
    const DerivedFormulas derived(equation);
    methods += stepping_methods(equation, derived, tables);
    base = fmt::format("Lockstep<{}, {}, {}, {}>", lanes, n, count, derived.feature_count());
  } else {
    methods += method("double driver(double t, const Vector& x, double y, const Vector& z)",
                      equation.driver, {"return @"}, n, tables);
    base = fmt::format("Lanes<WarpGroup<{}>, {}, {}>", lanes, n, count);
  }
  return fmt::format(frame, fmt::arg("threads", block_threads), fmt::arg("sampler", sampler),
                     fmt::arg("call", call), fmt::arg("tables", tables), fmt::arg("base", base),
                     fmt::arg("threads_per_chunk", threads_per_chunk(n, kind)),
                     fmt::arg("has_matrix", equation.has_matrix()),
                     fmt::arg("has_formulas", equation.has_formulas),
                     fmt::arg("uses_z", equation.uses_z()),
                     fmt::arg("is_autonomous", equation.is_autonomous()),
                     fmt::arg("horizon", equation.horizon), fmt::arg("methods", methods));
}

}  // namespace yoke::bsde
