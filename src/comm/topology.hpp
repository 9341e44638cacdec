#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

struct hwloc_topology;

namespace yoke::comm {

/// Hardware threads are written as in Linux's lists, such as "0-7,16-23".
using CpuList = std::string;

/// What a rank may use of its node, and what it would like.
struct Claim {
  CpuList allowed;
  CpuList near_gpu;  ///< empty for no preference
};

/// A node's cores, and the devices among them.
class Topology {
 public:
  /// This machine's, or one in hwloc's synthetic form, such as "pack:2 core:4 pu:2".
  explicit Topology(const std::string& synthetic = "");

  /// Where the launcher lets this process run.
  [[nodiscard]] CpuList binding() const;

  /// Empty if that is not known.
  [[nodiscard]] CpuList near(const std::string& pci_address) const;

  [[nodiscard]] int cores_in(const CpuList& cpus) const;
  [[nodiscard]] int cores() const;

  /// The part of the node for one of its ranks. A rank keeps within what it is allowed and, where
  /// that permits, near its GPU. Ranks that would have the same cores split them.
  [[nodiscard]] CpuList share_of(int rank, std::span<const Claim> claims) const;

  /// Keeps this process there, and so the memory that it touches from now on. False if it cannot.
  [[nodiscard]] bool bind(const CpuList& cpus) const;

 private:
  std::shared_ptr<hwloc_topology> topology_;
};

}  // namespace yoke::comm
