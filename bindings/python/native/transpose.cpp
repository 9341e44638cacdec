#include <nanobind/stl/vector.h>

#include <algorithm>

#include "arrays.hpp"
#include "module.hpp"
#include "shared_context.hpp"

namespace yoke::python {
namespace {

MovedValues moved(const InputVector& from, const OutputVector& to, bool conjugate) {
  MovedValues values;
  values.from = from.data();
  values.to = to.data();
  values.bytes = from.itemsize();
  values.conjugate =
      conjugate && from.dtype().code == static_cast<std::uint8_t>(nb::dlpack::dtype_code::Complex);
  return values;
}

template <class Vector>
auto each_indices_of(const std::vector<Vector>& arrays) {
  std::vector<decltype(indices_of(arrays.front()))> all(arrays.size());
  std::ranges::transform(arrays, all.begin(), [](const Vector& one) { return indices_of(one); });
  return all;
}

void transpose_compressed(SharedContext& shared, Stream stream, bool conjugate,
                          const InputVector& starts, const InputVector& indices,
                          const InputVector& values, const OutputVector& new_starts,
                          const OutputVector& new_indices, const OutputVector& new_values) {
  const CompressedPattern pattern{.lines = static_cast<std::int64_t>(starts.size()) - 1,
                                  .length = static_cast<std::int64_t>(new_starts.size()) - 1,
                                  .starts = indices_of(starts),
                                  .indices = indices_of(indices),
                                  .memory = memory_of(starts),
                                  .entries = indices.size()};
  shared.call(stream, [&](Context& context) {
    transpose_matrix(context, pattern, {indices_of(new_starts), indices_of(new_indices)},
                     moved(values, new_values, conjugate));
  });
}

void transpose_coordinates(SharedContext& shared, Stream stream,
                           const std::vector<std::int64_t>& shape, const std::vector<int>& modes,
                           const std::vector<InputVector>& coordinates, const InputVector& values,
                           const std::vector<OutputVector>& new_coordinates,
                           const OutputVector& new_values, bool conjugate) {
  const std::vector<IndexArray> given = each_indices_of(coordinates);
  const CoordinatePattern pattern{shape, static_cast<std::int64_t>(values.size()), given,
                                  memory_of(values)};
  shared.call(stream, [&](Context& context) {
    transpose_tensor(context, pattern, modes, each_indices_of(new_coordinates),
                     moved(values, new_values, conjugate));
  });
}

}  // namespace

void bind_transpose(nb::module_& module) {
  module.def("transpose_compressed", transpose_compressed);
  module.def("transpose_coordinates", transpose_coordinates);
}

}  // namespace yoke::python
