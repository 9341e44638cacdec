#include "dense/kernels.hpp"

#include "dense/cpu/kernels.hpp"
#include "device/module.hpp"
#include "device/task_device.hpp"

namespace yoke::lu {

template <class T>
BasicKernels<T>& kernels_for(device::Device& device) {
  return device.kernels<BasicKernels<T>>([&] {
    if (device::runs_host_kernels(device)) return make_cpu_kernels<T>(device.info().units);
    return device::load_module<KernelModule>("lu-" + device.info().backend).make_kernels<T>(device);
  });
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) template BasicKernels<T>& kernels_for<T>(device::Device&);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_BLAS_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::lu
