#include "machine.hpp"

#include <fmt/format.h>

#include "comm/device_links.hpp"
#include "core/product.hpp"
#include "core/units.hpp"
#include "dense/kernels.hpp"
#include "device/cpu_info.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

void line(Invocation& invocation, std::string_view label, std::string_view text) {
  invocation.print(fmt::format("{:<9}{}\n", label, text));
}

std::string count_of(int count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

Json entry_for(const device::DeviceInfo& device, double available_bytes) {
  return {{"id", device.id()},
          {"backend", device.backend},
          {"name", device.name},
          {"architecture", device.architecture},
          {"usable", device.problem.empty()},
          {"reason", device.problem},
          {"memory_bytes", static_cast<Index>(device.memory_bytes)},
          {"available_bytes", static_cast<Index>(available_bytes)}};
}

Json show_cpu(Invocation& invocation) {
  const device::CpuInfo& cpu = device::this_cpu();
  device::Device& host = invocation.context().host();
  const double available = host.available_bytes();
  for (const std::string& package : cpu.packages) line(invocation, "cpu", package);
  line(invocation, "",
       fmt::format("{}, {}, {}; {} to use; {} of {} free", count_of(cpu.cores, "core"),
                   host.info().architecture, count_of(cpu.numa_nodes, "NUMA node"),
                   count_of(host.info().units, "thread"), format_bytes(available),
                   format_bytes(cpu.memory_bytes)));
  Json entry = entry_for(host.info(), available);
  entry.update({{"packages", cpu.packages},
                {"cores", cpu.cores},
                {"numa_nodes", cpu.numa_nodes},
                {"threads", host.info().units}});
  return entry;
}

Json show_blas(Invocation& invocation) {
  const blas::Identity blas = blas::identify();
  line(invocation, "BLAS", blas.text());
  return {{"name", blas.name}, {"kernel_set", blas.kernel_set}, {"outdated", false}};
}

/// A GPU counts as usable only once it has started and has loaded our kernels.
Json show_gpu(Invocation& invocation, device::DeviceInfo gpu, bool starts_it) {
  double available = 0;
  try {
    if (starts_it) {
      ContextState trial({.device = gpu.id()});
      device::Device& device = trial.place({});
      available = device.available_bytes();
      lu::kernels_for(device);
    }
  } catch (const ResourceError& error) {
    gpu.problem = error.what();
  }
  line(invocation, gpu.id(), gpu.name);
  line(invocation, "",
       gpu.problem.empty() ? fmt::format("{}, {}; {} of {} free; peaks of {} in FP64 and {}",
                                         count_of(gpu.units, "multiprocessor"), gpu.architecture,
                                         format_bytes(available), format_bytes(gpu.memory_bytes),
                                         format_rate(gpu.peak_flops, "FLOP/s"),
                                         format_rate(gpu.peak_bytes_per_second, "B/s"))
                           : "not usable: " + gpu.problem);
  Json entry = entry_for(gpu, available);
  entry.update({{"uuid", gpu.uuid},
                {"pci_address", gpu.pci_address},
                {"multiprocessors", gpu.units},
                {"peak_gflops", gpu.peak_flops / 1e9},
                {"peak_gigabytes_per_second", gpu.peak_bytes_per_second / 1e9}});
  return entry;
}

/// It is not started: an FPGA's driver may take long over that, or load a bitstream.
Json show_opencl_device(Invocation& invocation, const device::DeviceInfo& device) {
  line(invocation, device.id(), device.name);
  line(invocation, "",
       device.problem.empty()
           ? fmt::format("{} of platform {}, {}; {}, {}", device.architecture,
                         device.platform_index, device.platform,
                         count_of(device.units, "compute unit"), format_bytes(device.memory_bytes))
           : "not usable: " + device.problem);
  Json entry = entry_for(device, device.memory_bytes);
  entry.update({{"platform", device.platform},
                {"platform_index", device.platform_index},
                {"compute_units", device.units}});
  return entry;
}

Json backend_entry(std::string_view name, std::string_view problem, std::string_view version) {
  return {{"name", name}, {"usable", problem.empty()}, {"reason", problem}, {"version", version}};
}

}  // namespace

Json show_machine(Invocation& invocation, bool starts_gpus) {
  Json devices = Json::array({show_cpu(invocation)});
  const Json blas = show_blas(invocation);

  ContextState& context = invocation.context();
  const device::Inventory cuda = context.request().backend == "opencl"
                                     ? device::cuda_backend().inventory()
                                     : context.gpu_inventory();
  line(invocation, "CUDA", cuda.devices.empty() ? "not usable: " + cuda.problem : cuda.version);
  for (const device::DeviceInfo& gpu : cuda.devices) {
    devices.push_back(show_gpu(invocation, gpu, starts_gpus));
  }
  if (cuda.unreachable()) {
    for (const std::string& place : cuda.hardware) {
      line(invocation, "", "an NVIDIA GPU is present, at " + place);
    }
  }
  return {{"devices", devices},
          {"backends", Json::array({backend_entry("cpu", "", ""),
                                    backend_entry("cuda", cuda.problem, cuda.version)})},
          {"blas", blas}};
}

void show_opencl(Invocation& invocation, Json& machine) {
  const device::Inventory opencl = device::opencl_backend().inventory();
  if (opencl.devices.empty()) line(invocation, "OpenCL", "not usable: " + opencl.problem);
  for (const device::DeviceInfo& device : opencl.devices) {
    machine["devices"].push_back(show_opencl_device(invocation, device));
  }
  machine["backends"].push_back(backend_entry("opencl", opencl.problem, opencl.version));
}

void show_mpi(Invocation& invocation, Json& machine) {
  const auto show = [&](const char* label, const char* key, auto version) {
    std::string library;
    std::string problem;
    try {
      library = version();
    } catch (const ResourceError& error) {
      problem = error.what();
    }
    line(invocation, label, problem.empty() ? library : "not usable: " + problem);
    machine[key] = backend_entry(key, problem, library);
  };
  show("MPI", "mpi", [] { return comm::mpi_module().library(); });
  if (invocation.context().gpu_inventory().devices.empty()) return;
  show("NCCL", "nccl", [] { return comm::nccl_module().library(); });
}

}  // namespace yoke::cli
