#pragma once

// C's handles, codes and structs as the library's types. Each function checks what the library
// could not.

#include <fmt/format.h>

#include <complex>
#include <initializer_list>
#include <span>

#include "status.hpp"
#include "yoke/context.hpp"
#include "yoke/lu_options.hpp"
#include "yoke/matrix_view.hpp"
#include "yoke/solution.hpp"

struct yoke_context {  // NOLINT(readability-identifier-naming)
  yoke::Context context;
  yoke::DeviceChoice reported;  ///< holds the strings of `yoke_last_device`
};

namespace yoke::c {

inline Context& context_of(yoke_context* handle) {
  return required(handle, "the context").context;
}

/// `meanings` are in the order of their codes.
template <class T>
T decode(int code, const char* name, std::initializer_list<T> meanings) {
  if (code >= 0 && code < std::ssize(meanings)) return meanings.begin()[code];
  throw InputError(
      fmt::format("the {} is {}; it must be from 0 to {}", name, code, meanings.size() - 1));
}

inline Memory memory_of(int code) {
  return decode(code, "memory", {Memory::host, Memory::device});
}

inline Layout layout_of(int code) {
  return decode(code, "layout", {Layout::column_major, Layout::row_major});
}

inline Operator operator_of(int code) {
  return decode(code, "operator", {Operator::plain, Operator::transpose, Operator::adjoint});
}

inline int base_of(int code) {
  return decode(code, "base", {0, 1});
}

inline const char* scalar_name(int code) {
  return decode(code, "scalar", {"double", "float", "complex double", "complex float"});
}

inline void require_scalar(int found, int wanted, const char* name) {
  if (found == wanted) return;
  throw InputError(fmt::format("the scalar of {} is {}, but the matrix's is {}", name,
                               scalar_name(found), scalar_name(wanted)));
}

/// Calls `work` with a value of the type that a `yoke_scalar` names.
template <class Work>
auto with_scalar(int code, Work work) {
  scalar_name(code);  // throws for any other code
  if (code == YOKE_DOUBLE) return work(double{});
  if (code == YOKE_FLOAT) return work(float{});
  if (code == YOKE_COMPLEX_DOUBLE) return work(std::complex<double>{});
  return work(std::complex<float>{});
}

template <class T>
MatrixView<T> view_of(const yoke_dense_matrix& a) {
  return {static_cast<T*>(a.values), a.rows, a.cols, a.stride, layout_of(a.layout),
          memory_of(a.memory)};
}

template <class T>
std::span<T> list_of(T* items, std::int64_t count, const char* name) {
  if (count < 0) throw InputError(fmt::format("the length of {} is {}", name, count));
  if (count > 0) required(items, name);
  return {items, static_cast<std::size_t>(count)};
}

inline LuOptions options_of(const yoke_dense_options* options) {
  return options == nullptr ? LuOptions{} : LuOptions{options->emulation_moduli};
}

}  // namespace yoke::c
