#pragma once

#include "suite/s3d/mechanism.hpp"
#include "suite/s3d/yaml/entry.hpp"

namespace yoke::suite::s3d {

/// Those that the phase names, in its order.
std::vector<Species> read_species(const Entry& root, const Entry& phase);

}  // namespace yoke::suite::s3d
