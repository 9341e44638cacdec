#pragma once

// The boundary between C and C++: inside, failures are exceptions; outside, they are statuses.

#include <cholmod.h>

#include <array>
#include <stdexcept>
#include <string>
#include <string_view>

namespace yoke::cholmod {

/// One call of a C function.
struct Call {
  cholmod_common& common;
  const char* function;

  [[nodiscard]] int itype() const { return common.itype; }

  /// On stderr. It is not a status, so the client's handler is not called.
  void warn(std::string_view message) const;
};

/// A failure that has a status of its own. The library's errors get theirs from `Outcome`.
class Failure : public std::runtime_error {
 public:
  Failure(int status, const std::string& message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] int status() const { return status_; }

 private:
  int status_;
};

/// Throws `InputError`, which is CHOLMOD_INVALID.
[[noreturn]] void reject(const std::string& cause);

inline void require(bool holds, const char* cause) {
  if (!holds) reject(cause);
}

template <class Object>
Object& required(Object* argument, const char* name) {
  if (argument == nullptr) reject(std::string(name) + " is NULL");
  return *argument;
}

/// How a call ended. It has no destructor, since the client's handler may leave by `longjmp`.
struct Outcome {
  int status;
  std::array<char, 512> message;

  static Outcome of_current_exception() noexcept;

  /// Sets the status, prints it, and calls the client's handler.
  void report(const Call& call) const;
};

}  // namespace yoke::cholmod
