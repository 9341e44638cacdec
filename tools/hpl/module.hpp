#pragma once

#include "device/module.hpp"
#include "hpl/generator.hpp"
#include "hpl/mxp/kernels.hpp"

namespace yoke::hpl {

/// What the module `hpl-<back end>` provides.
class Module {
 public:
  static constexpr const char* entry = "yoke_hpl_v2";

  static Module& of(const device::Device& gpu) {
    return device::load_module<Module>("hpl-" + gpu.info().backend);
  }

  virtual ~Module() = default;

  /// The device is current.
  virtual void generate(device::Queue& queue, Origin origin, Matrix block) = 0;
  virtual void generate(device::Queue& queue, Origin origin, MatrixView<float> block) = 0;

  virtual std::unique_ptr<MxpKernels> make_mxp_kernels(device::Device& device) = 0;
};

}  // namespace yoke::hpl
