#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "yoke/context.hpp"

namespace yoke::cli {

/// The process that supervises this one (see cli/supervisor.hpp).
class Parent {
 public:
  static constexpr const char* variable = "YOKE_PARENT";  ///< its id, a space, and the orders
  static constexpr int descriptor = 3;

  /// Null if the user started this process. Otherwise, from now on it is killed if the parent dies.
  /// The main thread makes the first call.
  static Parent* find();

  [[nodiscard]] const std::string& orders() const { return orders_; }

  /// Sends one line, given without its newline. Thread-safe. An empty line is a heartbeat.
  void send(std::string_view line);

  /// For `ContextOptions`. It sends a heartbeat only when the task or its fraction has changed, so
  /// a hung kernel stops the heartbeats. It also stops the work once a signal has arrived.
  [[nodiscard]] ProgressCallback heartbeat();

 private:
  explicit Parent(std::string orders) : orders_(std::move(orders)) {}

  std::string orders_;
  std::mutex mutex_;
};

}  // namespace yoke::cli
