#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "arrays.hpp"
#include "io/formats/bsde_members.hpp"
#include "module.hpp"
#include "shared_context.hpp"
#include "yoke/bsde.hpp"

namespace yoke::python {
namespace {

nb::dict solve_problem(SharedContext& shared, const std::string& json, double tolerance,
                       std::uint64_t seed, int steps) {
  const BsdeSolution solution = shared.call(0, [&](Context& context) {
    return solve_bsde(context, io::problem_of(nlohmann::json::parse(json)),
                      {tolerance, seed, steps});
  });
  nb::list profile;
  for (const auto& [x, y, z] : solution.profile) profile.append(nb::make_tuple(x, y, z));
  nb::dict members;
  members["y0"] = solution.y0;
  members["error"] = solution.error;
  members["z0"] = solution.z0;
  members["z0_error"] = solution.z0_error;
  members["tolerance"] = solution.tolerance;
  members["method"] = solution.method;
  members["lower_bound"] = solution.is_lower_bound;
  members["confirmed"] = solution.is_confirmed;
  members["profile"] = profile;
  return members;
}

}  // namespace

void bind_finance(nb::module_& module) {
  module.def("solve_bsde", solve_problem);
}

}  // namespace yoke::python
