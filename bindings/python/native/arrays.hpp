#pragma once

// Python's arrays as the library's views. The package converts an argument until a view can
// describe it, so a refusal here is only a guard.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <complex>
#include <type_traits>

#include "yoke/error.hpp"
#include "yoke/transpose.hpp"

namespace yoke::python {

namespace nb = nanobind;

using Input = nb::ndarray<nb::ro>;
using Output = nb::ndarray<>;
using InputVector = nb::ndarray<nb::ro, nb::ndim<1>, nb::c_contig>;
using OutputVector = nb::ndarray<nb::ndim<1>, nb::c_contig>;

template <class Array>
Memory memory_of(const Array& array) {
  const int type = array.device_type();
  const bool is_on_gpu = type == nb::device::cuda::value || type == nb::device::cuda_managed::value;
  return is_on_gpu ? Memory::device : Memory::host;
}

template <class T, class Array>
T* data_of(const Array& array) {
  if (array.dtype() != nb::dtype<std::remove_const_t<T>>()) {
    throw InputError("an array has the wrong type");
  }
  return static_cast<T*>(array.data());
}

/// Calls `work(T{})` for the T among these types that `array` holds.
template <class T, class... Others, class Array, class Work>
auto with_type_of(const Array& array, Work work) {
  if constexpr (sizeof...(Others) > 0) {
    if (array.dtype() != nb::dtype<T>()) return with_type_of<Others...>(array, work);
  }
  return work(T{});
}

template <class Array, class Work>
auto with_scalar_of(const Array& array, Work work) {
  return with_type_of<double, float, std::complex<double>, std::complex<float>>(array, work);
}

inline IndexArray indices_of(const InputVector& array) {
  return with_type_of<std::int32_t, std::int64_t>(
      array, [&]<class T>(T) { return IndexArray(data_of<const T>(array)); });
}

inline IndexOutput indices_of(const OutputVector& array) {
  return with_type_of<std::int32_t, std::int64_t>(
      array, [&]<class T>(T) { return IndexOutput(data_of<T>(array)); });
}

/// A vector is one column. The stride of an axis of length 1 means nothing.
template <class T, class Array>
MatrixView<T> matrix_of(const Array& array) {
  const bool is_vector = array.ndim() == 1;
  MatrixView<T> view{.data = data_of<T>(array),
                     .rows = static_cast<std::int64_t>(array.shape(0)),
                     .cols = is_vector ? 1 : static_cast<std::int64_t>(array.shape(1)),
                     .memory = memory_of(array)};
  if (view.empty()) return view;
  if (view.rows > 1 && array.stride(0) != 1) view.layout = Layout::row_major;
  if (view.lines() > 1) view.stride = array.stride(view.by_rows() ? 0 : 1);
  if (view.by_rows() && view.cols > 1 && array.stride(1) != 1) {
    throw InputError("neither the rows nor the columns of a matrix are contiguous");
  }
  return view;
}

}  // namespace yoke::python
