#include "device/program.hpp"

#include <fmt/format.h>

#include "device/cuda_opencl_compat.cl.hpp"
#include "device/module.hpp"

namespace yoke::device {

std::string Source::whole_text() const {
  std::string whole = fmt::format("#define GROUP {}\n", group_items);
  for (const auto& [macro, value] : constants)
    whole += fmt::format("#define {} {}\n", macro, value);
  return fmt::format("{}{}#line 1\n{}", whole, embedded::device_cuda_opencl_compat, text);
}

Program& Runtime::program(const Source& source) {
  std::unique_ptr<Program>& kept = programs_[source.whole_text()];
  if (!kept) {
    std::unique_ptr<Program> fresh = create(source);
    fresh->build();
    kept = std::move(fresh);
  }
  return *kept;
}

Runtime& runtime_for(Device& device) {
  return device.kernels<Runtime>([&] {
    return load_module<RuntimeModule>("runtime-" + device.info().backend).make_runtime(device);
  });
}

}  // namespace yoke::device
