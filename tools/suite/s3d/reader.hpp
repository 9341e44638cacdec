#pragma once

#include <filesystem>
#include <string>

#include "suite/s3d/mechanism.hpp"

namespace yoke::suite::s3d {

/// False in a build without yaml-cpp, in which the functions below throw `ResourceError`.
bool can_read_mechanisms();

/// The first phase of a text in Cantera's YAML format: an ideal gas with NASA7 polynomials, and
/// elementary, three-body, Lindemann and Troe reactions. Anything else that would change the rates
/// is refused by an `InputError`, with `file` and the line.
Mechanism parse_mechanism(const std::string& text, const std::filesystem::path& file);

Mechanism read_mechanism(const std::filesystem::path& file);

}  // namespace yoke::suite::s3d
