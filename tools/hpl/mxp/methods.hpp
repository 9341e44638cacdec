#pragma once

#include "dense/methods.hpp"

namespace yoke::hpl {

/// HPL-MxP's panels and updates on a device. No row is searched for, so with P > 1 only the
/// diagonal block passes between a panel's processes.
lu::Methods<float> mxp_methods(device::Device& device, const lu::Extent& extent);

/// What they take of the device's memory.
double mxp_method_bytes(const device::DeviceInfo& device, const lu::Extent& extent);

}  // namespace yoke::hpl
