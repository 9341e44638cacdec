#pragma once

#include <string>
#include <string_view>

namespace yoke::io {

/// The same values as JSON, with aliases expanded, so that one reader serves both. The text and its
/// aliases may each have 1 MiB. Throws `InputError`, and `ResourceError` in a build without
/// yaml-cpp.
std::string yaml_as_json(std::string_view yaml);

}  // namespace yoke::io
