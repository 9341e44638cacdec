#pragma once

#include <string>
#include <string_view>

#include "io/json.hpp"

namespace yoke::io {

/// The same values as JSON, with aliases expanded, so that one reader serves both. The text and its
/// aliases may each have 1 MiB. Throws `InputError`, and `ResourceError` in a build without
/// yaml-cpp.
std::string yaml_as_json(std::string_view yaml);

/// `parse_json`, through `yaml_as_json` if the file's name says so or it does not start as JSON
/// does.
inline nlohmann::json parse_json_or_yaml(std::string_view contents, bool is_named_yaml,
                                         const JsonRules& rules) {
  const std::size_t start = contents.find_first_not_of(" \t\r\n");
  const bool is_yaml = is_named_yaml || contents.find_first_of("{[/", start) != start;
  return is_yaml ? parse_json(yaml_as_json(contents), rules) : parse_json(contents, rules);
}

}  // namespace yoke::io
