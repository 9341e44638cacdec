#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "check/check.hpp"
#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "io/gallery_tensors.hpp"
#include "yoke/transpose.hpp"

namespace yoke::check {
namespace {

using Compressed = io::GeneratedRows<std::int32_t>;

/// The gallery's value k + 1 names entry k. A column is right if it names only entries of its own,
/// with their rows, and in rising order. If all are, no entry is there twice, so none is missing.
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

/// Returns the seconds of the second of two runs: the first touches the output's pages.
double transpose_twice(Context& context, const Compressed& rows, Compressed& columns) {
  double seconds = 0;
  for (int round = 0; round < 2; ++round) {
    const Stopwatch clock;
    transpose_matrix(context, {rows.n, rows.n, rows.starts.data(), rows.indices.data()},
                     {columns.starts.data(), columns.indices.data()},
                     {rows.values.data(), columns.values.data()});
    seconds = clock.seconds();
  }
  return seconds;
}

}  // namespace

Measurement run_transposition(ContextState& context, device::Device& device,
                              const Settings& settings) {
  constexpr double most_bytes_per_row = 2000;  // of the input, the output and any scratch
  const int threads = context.host().info().units;
  const double budget = context.budget(device);
  const double room = std::min(budget, context.host().available_bytes()) / most_bytes_per_row;
  const auto n = static_cast<Index>(std::max(std::min(500'000 * settings.effort, room), 1.0));
  const auto forward = [&](const Progress& progress) {
    context.report(progress);
    return true;
  };
  const Compressed rows = io::generate_rows({.kind = io::TensorModel::Kind::uniform, .size = n},
                                            {.threads = threads, .progress = forward});
  const Index entries = std::ssize(rows.indices);
  Compressed columns{n, Array<std::int32_t>(n + 1), Array<std::int32_t>(entries),
                     Array<double>(entries)};

  // Only a context that names the device keeps the work there.
  Context named({.device = device.info().id(),
                 .threads = threads,
                 .memory_limit = static_cast<std::size_t>(budget),
                 .progress = forward});
  const double seconds = transpose_twice(named, rows, columns);
  for (const Step& step : named.ledger()) context.ledger().add(step);
  if (settings.inject_fault) columns.indices[entries / 2] ^= 1;

  return {.name = "transpose",
          .detail = fmt::format("{} entries, on the host", entries),
          .per_second = 2 * (real_product(entries, 12) + real_product(n + 1, 4)) / seconds,
          .unit = "B/s",
          .seconds = seconds,
          .verified = is_transpose(rows, columns, threads)};
}

}  // namespace yoke::check
