#include "dense/kernels.hpp"

#include "dense/cpu/kernels.hpp"
#include "device/module.hpp"
#include "device/task_device.hpp"

namespace yoke::lu {
namespace {

KernelModule& module_for(const device::Device& device) {
  return device::load_module<KernelModule>("lu-" + device.info().backend);
}

}  // namespace

template <class T>
BasicKernels<T>& kernels_for(device::Device& device) {
  return device.kernels<BasicKernels<T>>([&] {
    if (device::runs_host_kernels(device)) return make_cpu_kernels<T>(device.info().units);
    return module_for(device).make_kernels<T>(device);
  });
}

SharedStripKernels& shared_strip_kernels_for(device::Device& device) {
  return device.kernels<SharedStripKernels>([&] {
    return device::runs_host_kernels(device) ? make_cpu_shared_strip_kernels()
                                             : module_for(device).make_shared_strip_kernels(device);
  });
}

EmulationKernels& emulation_kernels_for(device::Device& device) {
  return device.kernels<EmulationKernels>([&] {
    return device::runs_host_kernels(device) ? make_cpu_emulation_kernels()
                                             : module_for(device).make_emulation_kernels(device);
  });
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) template BasicKernels<T>& kernels_for<T>(device::Device&);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_BLAS_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::lu
