#include "io/formats/bsde_problem.hpp"

#include "io/formats/bsde_members.hpp"
#include "io/json.hpp"
#include "io/yaml.hpp"

namespace yoke::io {

Bsde parse_problem(std::string_view contents, bool is_named_yaml) {
  // The greatest correlation matrix has a million values.
  constexpr JsonRules rules{.max_depth = 8, .max_values = 1 << 21, .allows_comments = true};
  const std::size_t start = contents.find_first_not_of(" \t\r\n");
  const bool is_yaml = is_named_yaml || contents.find_first_of("{[/", start) != start;
  return problem_of(is_yaml ? parse_json(yaml_as_json(contents), rules)
                            : parse_json(contents, rules));
}

}  // namespace yoke::io
