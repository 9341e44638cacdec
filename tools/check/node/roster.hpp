#pragma once

// Assigns devices to ranks, when a launcher has started several.

#include <optional>

#include "check/node/messages.hpp"

namespace yoke::node_check {

/// What one rank's survey found.
struct Survey {
  Json node = node_entry();
  Json devices = Json::array();   ///< to check
  std::vector<std::string> gpus;  ///< the UUIDs of all that it sees

  [[nodiscard]] std::string text() const;
  static Survey parse(const std::string& text);
};

/// The devices that `rank` sees and no earlier rank of its host does. So each is checked once,
/// whether the ranks of a node all see every GPU or each its own.
Json devices_of(int rank, std::span<const Survey> surveys);

/// An entry for each host, with the GPUs that its ranks see together. Fewer GPUs than expected give
/// the verdict `wrong`.
Json nodes_of(std::span<const Survey> surveys, std::optional<Index> expected_gpus);

/// Adds a problem unless the node has it already, and raises the node's verdict to at least
/// `verdict`.
void add_problem(Json& node, check::Verdict verdict, const std::string& problem);

/// Sets the result's devices and tests from each rank's `[devices, tests]`. Ranks that each see
/// their own GPU all call it cuda:0, so an id that its host has already gets the rank added.
void join(std::span<const std::string> parts, Json& result);

}  // namespace yoke::node_check
