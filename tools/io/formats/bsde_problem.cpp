#include "io/formats/bsde_problem.hpp"

#include "io/formats/bsde_members.hpp"
#include "io/json.hpp"
#include "io/yaml.hpp"

namespace yoke::io {

Bsde parse_problem(std::string_view contents, bool is_named_yaml) {
  // The greatest correlation matrix has a million values.
  constexpr JsonRules rules{.max_depth = 8, .max_values = 1 << 21, .allows_comments = true};
  return problem_of(parse_json_or_yaml(contents, is_named_yaml, rules));
}

}  // namespace yoke::io
