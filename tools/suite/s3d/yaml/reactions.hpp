#pragma once

#include "suite/s3d/mechanism.hpp"
#include "suite/s3d/yaml/entry.hpp"

namespace yoke::suite::s3d {

/// Those that the phase takes, among its `species`.
std::vector<Reaction> read_reactions(const Entry& root, const Entry& phase,
                                     const std::vector<Species>& species);

}  // namespace yoke::suite::s3d
