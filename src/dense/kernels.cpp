#include "dense/kernels.hpp"

#include "dense/cpu/kernels.hpp"
#include "device/module.hpp"
#include "device/task_device.hpp"

namespace yoke::lu {

Kernels& kernels_for(device::Device& device) {
  return device.kernels<Kernels>([&] {
    if (device::runs_host_kernels(device)) return make_cpu_kernels(device.info().units);
    return device::load_module<KernelModule>("lu-" + device.info().backend).make_kernels(device);
  });
}

}  // namespace yoke::lu
