#include "io/formats/signal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "io/detect.hpp"
#include "io/file_name.hpp"
#include "io/formats/npy.hpp"
#include "io/formats/sound.hpp"

namespace yoke::io {
namespace {

std::vector<double> to_row_major(const Signal& by_columns, const Job& job) {
  job.require_memory(real_product(by_columns.values.size(), sizeof(double)), "the array");
  const std::vector<Index>& shape = by_columns.shape;
  const Index width = by_columns.width();
  std::vector<double> values(by_columns.values.size());
  for (Index k = 0; k < by_columns.samples(); ++k) {
    Index place = 0;
    for (Index d = 0, rest = k; d < std::ssize(shape); rest /= shape[d++]) {
      place = place * shape[d] + rest % shape[d];
    }
    std::copy_n(&by_columns.values[k * width], width, &values[place * width]);
    if (k % (1 << 20) == 0) job.poll();
  }
  return values;
}

Signal read_array(Input& input, const Job& job) {
  NpyArray array(input, "the array", job);
  if (array.shape().empty()) array.reject("is a single number, with no axis");
  Signal signal{array.shape(), array.is_complex(), array.is_single_precision(),
                array.read_any_values()};
  if (array.is_fortran_order() && signal.shape.size() > 1)
    signal.values = to_row_major(signal, job);
  return signal;
}

/// Series have names, or start with a time that never falls, or are far longer than they are many.
bool may_be_series(const NumberTable& table) {
  if (table.columns == 1 || table.is_complex) return false;
  const auto first_of = [&](Index row) { return table.values[row * table.columns]; };
  bool rises = table.rows > 2 && first_of(0) < first_of(table.rows - 1);
  for (Index row = 1; row < table.rows && rises; ++row) rises = first_of(row - 1) <= first_of(row);
  const auto [narrow, broad] = std::minmax(table.rows, table.columns);
  return table.has_names || rises || (narrow > 1 && broad >= 8 * narrow);
}

SignalFile read_columns(Input& bytes, const ColumnOptions& options, const Job& job) {
  NumberTable table = read_number_table(bytes, options, /*may_be_infinite=*/true, job);
  const bool is_csv = table.delimiter == ',' || table.delimiter == ';';
  SignalFile file{.signal = {.shape = {table.rows}, .is_complex = table.is_complex},
                  .format = is_csv ? SignalFormat::csv : SignalFormat::text,
                  .first_line = table.first_line,
                  .may_be_series = may_be_series(table)};
  if (table.columns > 1) file.signal.shape.push_back(table.columns);
  file.signal.values = std::move(table.values);
  return file;
}

std::string write_array(const Signal& signal, const Job& job) {
  if (!signal.is_single_precision) {
    return write_row_major_npy(std::as_bytes(std::span(signal.values)),
                               signal.is_complex ? "c16" : "f8", signal.shape, job);
  }
  job.require_memory(real_product(signal.values.size(), sizeof(float)), "its numbers");
  const std::vector<float> floats(signal.values.begin(), signal.values.end());
  return write_row_major_npy(std::as_bytes(std::span(floats)), signal.is_complex ? "c8" : "f4",
                             signal.shape, job);
}

}  // namespace

SignalFile read_signal(Input& bytes, const ColumnOptions& options, const Job& job) {
  const std::string_view opening = bytes.peek(opening_bytes);
  if (opening.starts_with(npy_magic)) {
    if (!options.columns.empty() || options.are_pairs) {
      job.reject("--column and --complex are for text, not .npy");
    }
    return {read_array(bytes, job)};
  }
  refuse_unsupported(opening, job);
  if (!is_sound(opening)) return read_columns(bytes, options, job);
  if (options.are_pairs) job.reject("--complex is for text, not WAV");
  return read_sound(bytes, options.columns, job);
}

std::optional<SignalFormat> signal_format(const std::string& name) {
  const std::string ending = format_extension(name);
  if (ending == ".npy") return SignalFormat::npy;
  if (ending == ".csv") return SignalFormat::csv;
  if (ending == ".txt") return SignalFormat::text;
  return std::nullopt;
}

std::string write_signal(const Signal& signal, SignalFormat format, const Job& job,
                         std::span<const double> hertz) {
  if (format == SignalFormat::npy) return write_array(signal, job);
  if (signal.shape.size() > 2) {
    job.reject(fmt::format("text cannot hold {} dimensions; name a .npy", signal.shape.size()));
  }
  const Index columns = signal.shape.size() == 2 ? signal.shape[1] : 1;
  return write_number_table({.values = signal.values.data(),
                             .rows = signal.shape[0],
                             .columns = columns,
                             .row_step = columns * signal.width(),
                             .column_step = signal.width(),
                             .is_complex = signal.is_complex,
                             .is_single_precision = signal.is_single_precision,
                             .hertz = hertz},
                            format == SignalFormat::csv ? ',' : blanks_delimiter, job);
}

Signal resized(const Signal& signal, int axis, Index length, const Job& job) {
  const auto split = signal.shape.begin() + axis;
  const Index runs = std::accumulate(signal.shape.begin(), split, Index{1}, std::multiplies());
  const Index step =
      std::accumulate(split + 1, signal.shape.end(), signal.width(), std::multiplies());
  job.require_memory(real_product(runs, length, step, sizeof(double)), "the resized signal");
  Signal result{signal.shape, signal.is_complex, signal.is_single_precision,
                std::vector<double>(runs * length * step)};
  result.shape[axis] = length;
  for (Index run = 0; run < runs && step > 0; ++run) {
    std::copy_n(signal.values.begin() + run * *split * step, std::min(length, *split) * step,
                result.values.begin() + run * length * step);
  }
  return result;
}

}  // namespace yoke::io
