#pragma once

// Exceptions to statuses and messages.

#include <yoke.h>
#include <memory>
#include <string>

#include "yoke/error.hpp"

namespace yoke::c {

/// Also keeps its message for `yoke_last_error`.
yoke_status status_of_current_exception() noexcept;

void append_to_last_error(const char* note) noexcept;

template <class Work>
yoke_status guarded(Work work) noexcept {
  try {
    work();
    return YOKE_OK;
  } catch (...) {
    return status_of_current_exception();
  }
}

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) throw InputError(std::string(name) + " is NULL");
  return *pointer;
}

/// Sets `*handle` to what `make` returns, or to null if that fails.
template <class Handle, class Make>
yoke_status created(Handle** handle, Make make) noexcept {
  return guarded([&] {
    required(handle, "the place for the handle") = nullptr;
    *handle = std::make_unique<Handle>(make()).release();
  });
}

}  // namespace yoke::c
