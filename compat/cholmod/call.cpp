#include "call.hpp"

#include <new>

#include "yoke/error.hpp"

namespace yoke::cholmod {
namespace {

Outcome outcome(int status, std::string_view message) {
  Outcome result{status, {}};
  message.copy(result.message.data(), result.message.size() - 1);
  return result;
}

void print(const Call& call, bool is_error, std::string_view message) {
  if (call.common.print < (is_error ? 1 : 2)) return;
  fprintf(stderr, "CHOLMOD %s: %s: %.*s\n", is_error ? "error" : "warning", call.function,
          static_cast<int>(message.size()), message.data());
}

}  // namespace

void Call::warn(std::string_view message) const {
  print(*this, false, message);
}

void reject(const std::string& cause) {
  throw InputError(cause);
}

Outcome Outcome::of_current_exception() noexcept {
  try {
    throw;
  } catch (const Failure& failure) {
    return outcome(failure.status(), failure.what());
  } catch (const PivotError& error) {
    return outcome(CHOLMOD_NOT_POSDEF, error.what());
  } catch (const MemoryError& error) {
    return outcome(CHOLMOD_OUT_OF_MEMORY, error.what());
  } catch (const DeviceError& error) {
    return outcome(CHOLMOD_GPU_PROBLEM, error.what());
  } catch (const ResourceError& error) {  // an ordering that this build lacks
    return outcome(CHOLMOD_NOT_INSTALLED, error.what());
  } catch (const std::bad_alloc&) {
    return outcome(CHOLMOD_OUT_OF_MEMORY, "out of memory");
  } catch (const std::length_error&) {
    return outcome(CHOLMOD_TOO_LARGE, "the problem is too large");
  } catch (const std::exception& error) {
    return outcome(CHOLMOD_INVALID, error.what());
  } catch (...) {
    return outcome(CHOLMOD_INVALID, "an unknown exception was thrown");
  }
}

void Outcome::report(const Call& call) const {
  call.common.status = status;
  print(call, status < CHOLMOD_OK, message.data());
  if (call.common.error_handler != nullptr) {
    call.common.error_handler(status, call.function, 0, message.data());
  }
}

}  // namespace yoke::cholmod
