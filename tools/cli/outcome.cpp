#include "cli/outcome.hpp"

#include <csignal>
#include <new>

#include "cli/memory_limit.hpp"
#include "cli/signals.hpp"
#include "comm/world.hpp"
#include "core/units.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

constexpr int signal_base = 128;

int gravity(int exit_status) {
  if (exit_status > signal_base) return 4;
  if (exit_status == Outcome::wrong_answer) return 3;
  if (exit_status == Outcome::too_slow) return 1;
  return exit_status != 0 ? 2 : 0;
}

}  // namespace

Outcome Outcome::of_current_exception() {
  if (const int signal = stop_signal(); signal != 0) {
    return {signal_base + signal, signal == SIGINT ? "stopped by SIGINT" : "stopped by SIGTERM"};
  }
  try {
    throw;
  } catch (const comm::RankError& error) {
    return {error.exit_status(), error.what()};
  } catch (const NumericalError& error) {
    return {wrong_answer, error.what()};
  } catch (const InputError& error) {
    return {bad_input, error.what()};
  } catch (const HeapLimitReached& error) {
    return {missing_resource,
            "the work needs more memory on the CPU than --memory-limit allows: the limit is " +
                format_bytes(static_cast<double>(error.limit()))};
  } catch (const std::bad_alloc&) {
    return {missing_resource, "the host is out of memory"};
  } catch (const std::exception& error) {
    // A ResourceError, or the system's own refusal of a thread or a file.
    return {missing_resource, error.what()};
  }
}

std::string_view Outcome::status() const {
  if (exit_status == 0) return checked ? "pass" : "unchecked";
  if (exit_status == too_slow) return "slow";
  return exit_status == wrong_answer ? "fail" : "error";
}

void Outcome::merge(const Outcome& other) {
  checked = checked && other.checked;
  if (gravity(other.exit_status) <= gravity(exit_status)) return;
  exit_status = other.exit_status;
  message = other.message;
}

}  // namespace yoke::cli
