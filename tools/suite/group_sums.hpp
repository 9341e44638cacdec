#pragma once

#include "device/program.hpp"
#include "suite/group_sums.cl.hpp"

namespace yoke::suite {

/// Kernels that call the functions of group_sums.cl.
inline device::Source with_group_sums(std::string name, const std::string& kernels) {
  return {std::move(name), embedded::suite_group_sums + kernels};
}

}  // namespace yoke::suite
