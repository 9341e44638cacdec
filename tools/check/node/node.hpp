#pragma once

#include "check/node/messages.hpp"
#include "cli/supervisor.hpp"

namespace yoke::node_check {

/// Checks one node's devices through children, and starts none of them itself.
class Node {
 public:
  struct Options {
    Orders orders;         ///< for all children, whose `threads` the GPUs' divide among them
    cli::ChildPlan child;  ///< but for its orders
    std::function<void()> on_tick = [] {};
    std::function<void()> on_test = [] {};
  };

  /// `devices` are entries as the survey found them.
  Node(std::string host, Json devices, Options options);

  /// All GPUs at once; the links of those that came through; OpenCL on the same; then the CPU.
  /// What was found before an exception stays.
  void run();

  [[nodiscard]] const Json& devices() const { return devices_; }
  [[nodiscard]] const Json& tests() const { return tests_; }

 private:
  using Ids = std::vector<std::string>;

  /// A child for each list of devices. Returns the devices of those that ended well.
  Ids run_stage(Stage stage, const std::vector<Ids>& children);
  void take(const Json& message, const std::string& device, std::vector<std::size_t>& its_tests);
  void blame(const cli::Ending& ending, Stage stage, const std::string& device,
             const std::vector<std::size_t>& its_tests);
  Json& device_named(const std::string& id);

  std::string host_;
  Json devices_;
  Json tests_ = Json::array();
  Options options_;
};

/// Whether a child that ended so shows a fault of the device, and not a lack that it reported.
bool is_fault(const cli::Ending& ending);

/// Why a child ended, in its own words if it gave an error.
std::string explain(const cli::Ending& ending);

}  // namespace yoke::node_check
