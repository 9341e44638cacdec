#include "device/cpu_info.hpp"

#include <fmt/format.h>
#include <hwloc.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>

namespace yoke::device {
namespace {

struct SimdFacts {
  std::string_view name;
  double flops_per_cycle;  ///< FP64, in a core with two vector pipes
};

const SimdFacts& facts(Simd simd) {
  static constexpr std::array<SimdFacts, 4> table{
      {{"128-bit vectors", 4}, {"AVX", 8}, {"AVX2", 16}, {"AVX-512", 32}}};
  return table[static_cast<int>(simd)];
}

Simd detect_simd() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl")) return Simd::avx512;
  if (__builtin_cpu_supports("avx2")) return Simd::avx2;
  if (__builtin_cpu_supports("avx")) return Simd::avx;
#endif
  return Simd::narrow;
}

void read_topology(CpuInfo& cpu) {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) return;
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner(topology,
                                                                          hwloc_topology_destroy);
  if (hwloc_topology_load(topology) != 0) return;
  cpu.cores = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE);
  cpu.hardware_threads = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU);
  cpu.numa_nodes = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE);
  for (const hwloc_obj_type_t level : {HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L2CACHE}) {
    if (cpu.cache_bytes > 0) break;
    for (int i = 0; i < hwloc_get_nbobjs_by_type(topology, level); ++i) {
      const hwloc_obj* cache = hwloc_get_obj_by_type(topology, level, i);
      cpu.cache_bytes += static_cast<double>(cache->attr->cache.size);
    }
  }
  for (int i = 0; i < hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PACKAGE); ++i) {
    const char* model = hwloc_obj_get_info_by_name(
        hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, i), "CPUModel");
    std::string name = model != nullptr ? model : "CPU";
    name.erase(name.find_last_not_of(' ') + 1);
    cpu.packages.push_back(name);
  }
}

CpuInfo discover() {
  CpuInfo cpu;
  cpu.simd = detect_simd();
  cpu.memory_bytes = real_product(sysconf(_SC_PHYS_PAGES), sysconf(_SC_PAGESIZE));
  read_topology(cpu);
  if (cpu.packages.empty()) cpu.packages = {"CPU"};
  if (cpu.hardware_threads <= 0) {
    cpu.hardware_threads = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  }
  if (cpu.cores <= 0) cpu.cores = cpu.hardware_threads;
  return cpu;
}

}  // namespace

const CpuInfo& this_cpu() {
  static const CpuInfo cpu = discover();
  return cpu;
}

std::string_view simd_name(Simd simd) {
  return facts(simd).name;
}

DeviceInfo describe_cpu(const CpuInfo& cpu, int threads) {
  // The clock under vector load is not published, and virtual machines hide even the nominal one.
  constexpr double typical_hertz = 2.2e9;
  return {
      .backend = "cpu",
      .name = cpu.packages.front(),
      .architecture = std::string(simd_name(cpu.simd)),
      .units = threads,
      .memory_bytes = cpu.memory_bytes,
      .cache_bytes = cpu.cache_bytes,
      .peak_flops = std::min(threads, cpu.cores) * facts(cpu.simd).flops_per_cycle * typical_hertz};
}

}  // namespace yoke::device
