#include "bsde/equation/source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "core/arithmetic.hpp"

namespace yoke::bsde {
namespace {

using Kind = Formula::Kind;

constexpr const char* frame = R"(#include "bsde/sampling/lanes.hpp"
#include "bsde/sampling/{sampler}.hpp"

namespace yoke::bsde {{
{tables}
struct Worker : Lanes<WarpGroup<{lanes}>, {dimension}, {count}> {{
  static constexpr bool has_matrix() {{ return {has_matrix}; }}
  static constexpr bool uses_z() {{ return {uses_z}; }}
  YOKE_HOST_DEVICE double terminal(const Vector& x) const {{
    const double t = {horizon};
{terminal}  }}
  YOKE_HOST_DEVICE double driver(double t, const Vector& x, double y, const Vector& z) const {{
{driver}  }}
  YOKE_HOST_DEVICE double obstacle(double t, const Vector& x) const {{
{obstacle}  }}
}};

extern "C" __global__ void __launch_bounds__({threads}, 8) run(const __grid_constant__ Job job) {{
  const int chunk = (blockIdx.x * blockDim.x + threadIdx.x) / Worker::lanes;
  Worker worker;
  if (chunk < job.chunks) {call};
}}
}}
)";

/// A statement for each node, and at the end a `return`. Lists go into `tables`.
std::string body_of(const Formula& formula, int dimension, std::string& tables) {
  std::vector<std::string> values;  // each node's value, in a loop over c
  std::string body;
  for (const Formula::Node& node : formula.nodes) {
    const std::string name = fmt::format("v{}", values.size());
    const int op = static_cast<int>(node.op);
    const char* const component = node.is_vector ? "[c]" : "[0]";
    if (node.kind == Kind::constant) {
      values.push_back(fmt::format("{:a}", node.values.front()));
    } else if (node.kind == Kind::list) {
      values.push_back(fmt::format("list{}[index(c)]", tables.size()));
      tables += fmt::format("__device__ const double list{}[{}] = {{{:a}}};\n", tables.size(),
                            padded(dimension), fmt::join(node.values, ", "));
    } else if (node.kind == Kind::t || node.kind == Kind::y) {
      values.emplace_back(node.kind == Kind::t ? "t" : "y");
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
  return fmt::format("{}    return {};\n", body, values.back());
}

}  // namespace

int lanes_for(int dimension) {
  if (dimension <= 8) return 1;
  return static_cast<int>(std::min(32U, std::bit_ceil(static_cast<unsigned>(dimension + 3) / 4)));
}

std::string kernel_source(const Equation& equation, Job::Kind kind) {
  const auto [sampler, call] =
      kind == Job::Kind::evaluate ? std::pair("points", "evaluate_point(worker, job, chunk)")
      : kind == Job::Kind::picard
          ? std::pair("picard", "Picard<Worker>(worker, job).run(chunk)")
          : std::pair("stopping", "Stopping<Worker>(worker, job).run(chunk)");
  const int dimension = equation.dimension;
  const int lanes = lanes_for(dimension);
  std::string tables;
  const std::string terminal = body_of(equation.terminal, dimension, tables);
  const std::string driver = body_of(equation.driver, dimension, tables);
  const std::string obstacle = body_of(equation.obstacle, dimension, tables);
  return fmt::format(
      frame, fmt::arg("threads", block_threads), fmt::arg("sampler", sampler),
      fmt::arg("call", call), fmt::arg("tables", tables), fmt::arg("lanes", lanes),
      fmt::arg("dimension", dimension), fmt::arg("count", round_up(ceil_div(dimension, lanes), 2)),
      fmt::arg("has_matrix", equation.has_matrix()), fmt::arg("uses_z", equation.uses_z()),
      fmt::arg("horizon", equation.horizon), fmt::arg("terminal", terminal),
      fmt::arg("driver", driver), fmt::arg("obstacle", obstacle));
}

}  // namespace yoke::bsde
