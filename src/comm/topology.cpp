#include "comm/topology.hpp"

#include <hwloc.h>

#include "core/arithmetic.hpp"
#include "yoke/error.hpp"

namespace yoke::comm {
namespace {

class CpuSet {
 public:
  explicit CpuSet(const CpuList& cpus = "") { hwloc_bitmap_list_sscanf(get(), cpus.c_str()); }

  [[nodiscard]] hwloc_bitmap_t get() const { return bits_.get(); }

 private:
  std::shared_ptr<hwloc_bitmap_s> bits_{hwloc_bitmap_alloc(), hwloc_bitmap_free};
};

CpuList list_of(hwloc_const_bitmap_t cpus) {
  CpuList text(hwloc_bitmap_list_snprintf(nullptr, 0, cpus), '\0');
  hwloc_bitmap_list_snprintf(text.data(), text.size() + 1, cpus);
  return text;
}

CpuList wanted_by(const Claim& claim) {
  const CpuSet both(claim.near_gpu);
  hwloc_bitmap_and(both.get(), both.get(), CpuSet(claim.allowed).get());
  return hwloc_bitmap_iszero(both.get()) != 0 ? claim.allowed : list_of(both.get());
}

/// Those that have any of `cpus`, in the order of the machine's tree.
std::vector<hwloc_const_cpuset_t> cores_among(hwloc_topology_t topology, const CpuSet& cpus) {
  const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
  std::vector<hwloc_const_cpuset_t> cores;
  for (hwloc_obj_t core = nullptr; (core = hwloc_get_next_obj_covering_cpuset_by_depth(
                                        topology, cpus.get(), depth, core)) != nullptr;) {
    cores.push_back(core->cpuset);
  }
  return cores;
}

}  // namespace

Topology::Topology(const std::string& synthetic) {
  const auto require = [](int status) {
    if (status != 0) throw ResourceError("hwloc cannot describe this machine");
  };
  hwloc_topology_t topology = nullptr;
  require(hwloc_topology_init(&topology));
  topology_.reset(topology, hwloc_topology_destroy);
  if (!synthetic.empty()) require(hwloc_topology_set_synthetic(topology, synthetic.c_str()));
  hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
  require(hwloc_topology_load(topology));
}

CpuList Topology::binding() const {
  const CpuSet cpus;
  const bool is_known = hwloc_get_cpubind(topology_.get(), cpus.get(), HWLOC_CPUBIND_THREAD) == 0;
  return list_of(is_known ? cpus.get() : hwloc_topology_get_allowed_cpuset(topology_.get()));
}

CpuList Topology::near(const std::string& pci_address) const {
  hwloc_obj_t device = hwloc_get_pcidev_by_busidstring(topology_.get(), pci_address.c_str());
  if (device == nullptr) return "";
  return list_of(hwloc_get_non_io_ancestor_obj(topology_.get(), device)->cpuset);
}

int Topology::cores_in(const CpuList& cpus) const {
  return static_cast<int>(cores_among(topology_.get(), CpuSet(cpus)).size());
}

int Topology::cores() const {
  return cores_in(list_of(hwloc_topology_get_allowed_cpuset(topology_.get())));
}

CpuList Topology::share_of(int rank, std::span<const Claim> claims) const {
  CpuList wanted = wanted_by(claims[rank]);
  Index rivals = 0;
  Index place = 0;
  for (int other = 0; other < std::ssize(claims); ++other) {
    if (other == rank) place = rivals;
    if (wanted_by(claims[other]) == wanted) ++rivals;
  }
  const CpuSet all(wanted);
  const std::vector<hwloc_const_cpuset_t> cores = cores_among(topology_.get(), all);
  if (std::ssize(cores) < rivals) return wanted;

  // Equal shares, since all ranks wait for the slowest.
  const Index each = std::ssize(cores) / rivals;
  const CpuSet share;
  for (Index k = place * each; k < (place + 1) * each; ++k) {
    hwloc_bitmap_or(share.get(), share.get(), cores[k]);
  }
  hwloc_bitmap_and(share.get(), share.get(), all.get());
  return list_of(share.get());
}

bool Topology::bind(const CpuList& cpus) const {
  return hwloc_set_cpubind(topology_.get(), CpuSet(cpus).get(), HWLOC_CPUBIND_PROCESS) == 0;
}

}  // namespace yoke::comm
