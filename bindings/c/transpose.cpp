#include <limits>

#include "indices.hpp"

namespace yoke::c {
namespace {

MovedValues values_of(int scalar, const void* from, void* to, bool conjugated) {
  if (from == nullptr && to == nullptr) return {};
  return with_scalar(scalar, [&]<class T>(T) {
    return MovedValues(static_cast<const T*>(from), static_cast<T*>(to), conjugated);
  });
}

void check_result(const yoke_sparse_matrix& a, const yoke_sparse_matrix& result) {
  const bool is_transpose = layout_of(result.layout) == layout_of(a.layout);
  const std::int64_t rows = is_transpose ? a.cols : a.rows;
  const std::int64_t cols = is_transpose ? a.rows : a.cols;
  if (result.rows != rows || result.cols != cols) {
    throw InputError(fmt::format("the result is {} x {}; in its layout it must be {} x {}",
                                 result.rows, result.cols, rows, cols));
  }
  if (result.memory != a.memory) throw InputError("the result must be in the matrix's memory");
  if (a.values != nullptr) require_scalar(result.scalar, a.scalar, "the result");
}

std::vector<int> modes_from_zero(std::span<const int> modes, int base) {
  std::vector<int> shifted;
  for (const int mode : modes) {
    if (mode < base || mode - base >= std::ssize(modes)) {
      throw InputError(fmt::format("there is no mode {}: they are from {} to {}", mode, base,
                                   std::ssize(modes) - 1 + base));
    }
    shifted.push_back(mode - base);
  }
  return shifted;
}

}  // namespace

extern "C" {

yoke_status yoke_transpose_matrix(yoke_context* context, const yoke_sparse_matrix* a, int conjugate,
                                  const yoke_sparse_matrix* result) {
  return guarded([&] {
    const Pattern pattern(required(a, "the matrix"));
    check_result(*a, required(result, "the result"));
    const IndexFormat format(*result);
    const CompressedPattern view = pattern.view();
    const std::int64_t entries = pattern.entries_on_host();
    if (!format.is_wide && format.base == 1 &&
        std::max(entries, view.lines) >= std::numeric_limits<std::int32_t>::max())
      throw InputError("the result needs 64-bit indices");
    transpose_matrix(context_of(context), view,
                     {format.output(result->starts), format.output(result->indices)},
                     values_of(a->scalar, a->values, result->values, conjugate != 0));
    format.shift_output(result->starts, view.length + 1);
    format.shift_output(result->indices, entries);
  });
}

yoke_status yoke_transpose_tensor(yoke_context* context, const yoke_sparse_tensor* a,
                                  const int* modes, void* const* coordinates, void* values) {
  return guarded([&] {
    const IndexFormat format(required(a, "the tensor"));
    const std::span shape = list_of(a->shape, a->order, "the shape");
    const std::span given = list_of(a->coordinates, a->order, "the list of coordinates");
    const std::span room = list_of(coordinates, a->order, "the result's list of coordinates");
    const std::vector<int> zero_based_modes =
        modes_from_zero(list_of(modes, a->order, "the list of modes"), format.base);

    std::vector<ZeroBased> copies(shape.size());
    std::vector<IndexArray> inputs;
    std::vector<IndexOutput> outputs;
    for (std::size_t k = 0; k < shape.size(); ++k) {
      copies[k] = ZeroBased(format, given[k], a->entries, shape[k], "coordinates");
      inputs.push_back(copies[k].view());
      outputs.push_back(format.output(room[k]));
    }
    transpose_tensor(context_of(context), {shape, a->entries, inputs, format.memory},
                     zero_based_modes, outputs, values_of(a->scalar, a->values, values, false));
    for (void* const array : room) format.shift_output(array, a->entries);
  });
}

}  // extern "C"
}  // namespace yoke::c
