#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "check/uploaded.hpp"
#include "check/workloads.hpp"
#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "device/bit_flip.hpp"
#include "gallery/tensors.hpp"
#include "yoke/transpose.hpp"

namespace yoke::check {
namespace {

using Compressed = io::GeneratedRows<std::int32_t>;

/// The gallery gives entry k the value k + 1. A column is correct if its values identify only
/// entries of that column, with the right rows, in increasing order. If all columns are, no entry
/// is duplicated, so none is missing.
bool is_right_column(const Compressed& rows, const Compressed& columns, Index col) {
  const auto entries = static_cast<double>(rows.indices.size());
  double previous = 0;
  for (Index k = columns.starts[col]; k < columns.starts[col + 1]; ++k) {
    const double value = columns.values[k];
    const Index row = columns.indices[k];
    const bool is_in_range = value > previous && value <= entries && row >= 0 && row < rows.n;
    if (!is_in_range) return false;
    const Index source = static_cast<Index>(value) - 1;
    if (static_cast<double>(source + 1) != value || rows.indices[source] != col) return false;
    if (source < rows.starts[row] || source >= rows.starts[row + 1]) return false;
    previous = value;
  }
  return true;
}

bool is_transpose(const Compressed& rows, const Compressed& columns, int threads) {
  if (columns.starts.front() != 0 || columns.starts.back() != rows.starts.back() ||
      !std::ranges::is_sorted(columns.starts)) {
    return false;
  }
  std::atomic<bool> is_right = true;
  for_each_index(rows.n, threads, [&](Index col) {
    if (!is_right_column(rows, columns, col)) is_right = false;
  });
  return is_right;
}

}  // namespace

Measurement run_transposition(const CheckContext& check) {
  constexpr double max_bytes_per_row = 3000;  // of two inputs, two outputs and any scratch
  ContextState& context = check.context;
  const int threads = context.host().info().units;
  const double room =
      std::min(context.budget(check.device), context.host().available_bytes()) / max_bytes_per_row;
  const auto n = static_cast<Index>(std::max(std::min(500'000 * check.settings.scale, room), 1.0));
  const auto forward = [&](const Progress& progress) {
    context.report(progress);
    return true;
  };
  const Compressed rows = io::generate_rows({.kind = io::TensorModel::Kind::uniform, .size = n},
                                            {.threads = threads, .progress = forward});
  const Index entries = std::ssize(rows.indices);
  const Uploaded row_starts(check, rows.starts);
  const Uploaded row_indices(check, rows.indices);
  const Uploaded row_values(check, rows.values);
  const device::Buffer<std::int32_t> starts(check.device, n + 1);
  const device::Buffer<std::int32_t> indices(check.device, entries);
  const device::Buffer<double> values(check.device, entries);

  const double bytes = 2 * (real_product(entries, 12) + real_product(n + 1, 4));
  Measurement measurement{
      .detail = fmt::format("{} entries", entries), .unit = "B/s", .work = bytes, .bytes = bytes};
  Context library = context.handle();
  const auto transpose = [&] {
    const Stopwatch clock;
    transpose_matrix(library,
                     {n, n, row_starts.data(), row_indices.data(), memory_of(check), entries},
                     {starts.data(), indices.data()}, {row_values.data(), values.data()});
    return clock.seconds();
  };
  transpose();  // allocates scratch, and faults in the output's pages
  check.repeat("transpose", measurement, transpose);
  if (check.settings.inject_fault)
    device::flip_bit(context, check.device, indices.data() + entries / 2);

  Compressed columns{n, Array<std::int32_t>(n + 1), Array<std::int32_t>(entries),
                     Array<double>(entries)};
  download(check, starts, columns.starts);
  download(check, indices, columns.indices);
  download(check, values, columns.values);
  measurement.verified = is_transpose(rows, columns, threads);
  return measurement;
}

}  // namespace yoke::check
