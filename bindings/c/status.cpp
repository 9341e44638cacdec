#include "status.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <new>

namespace yoke::c {
namespace {

/// Of a fixed size, so that running out of memory can be reported too.
thread_local std::array<char, 2048> last_error;

yoke_status record(yoke_status status, const char* message) {
  const std::size_t length = std::min(std::strlen(message), last_error.size() - 1);
  std::memmove(last_error.data(), message, length);
  last_error[length] = '\0';
  return status;
}

}  // namespace

yoke_status status_of_current_exception() noexcept {
  try {
    throw;
  } catch (const InputError& error) {
    return record(YOKE_ERROR_INPUT, error.what());
  } catch (const SingularMatrixError& error) {
    return record(YOKE_ERROR_SINGULAR, error.what());
  } catch (const PivotError& error) {
    return record(YOKE_ERROR_NOT_DEFINITE, error.what());
  } catch (const NumericalError& error) {
    return record(YOKE_ERROR_NUMERICAL, error.what());
  } catch (const MemoryError& error) {
    return record(YOKE_ERROR_MEMORY, error.what());
  } catch (const ResourceError& error) {
    return record(YOKE_ERROR_UNAVAILABLE, error.what());
  } catch (const std::bad_alloc&) {
    return record(YOKE_ERROR_MEMORY, "the host is out of memory");
  } catch (const std::length_error&) {
    return record(YOKE_ERROR_MEMORY, "a size is beyond any memory");
  } catch (const std::exception& error) {
    return record(YOKE_ERROR_INTERNAL, error.what());
  } catch (...) {
    return record(YOKE_ERROR_INTERNAL, "an unknown exception was thrown");
  }
}

void append_to_last_error(const char* note) noexcept {
  std::strncat(last_error.data(), note, last_error.size() - 1 - std::strlen(last_error.data()));
}

extern "C" {

const char* yoke_last_error() {
  return last_error.data();
}

yoke_status yoke_reject_input(const char* message) {
  return record(YOKE_ERROR_INPUT, message == nullptr ? "" : message);
}

}  // extern "C"
}  // namespace yoke::c
