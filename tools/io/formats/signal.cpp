#include "io/formats/signal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <numeric>

#include "core/text.hpp"
#include "io/archives/deflate.hpp"
#include "io/archives/zip.hpp"
#include "io/detect.hpp"
#include "io/formats/npy.hpp"
#include "io/text_file.hpp"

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

Signal read_array(Input& input, const ColumnHints& hints, const Job& job) {
  if (hints.column || hints.are_pairs) job.reject("--column and --complex are for text, not .npy");
  NpyArray array(input, "the array", job);
  if (array.shape().empty()) array.reject("is a single number, with no axis");
  Signal signal{array.shape(), array.is_complex(), array.is_single_precision(),
                array.read_any_values()};
  if (array.is_fortran_order() && signal.shape.size() > 1)
    signal.values = to_row_major(signal, job);
  return signal;
}

SignalFile read_unpacked(Input& input, const ColumnHints& hints, const Job& job) {
  const std::string_view opening = input.peek(64);
  if (opening.starts_with(npy_magic)) return {read_array(input, hints, job)};
  if (opening.starts_with(zip_magic)) job.reject("this is a zip archive; save a .npy or a .csv");
  refuse_unsupported(opening, job);
  if (!has_utf16_mark(opening)) return read_columns(input, hints, job);
  std::string text = input.read_all(job);
  job.require_memory(real_product(text.size(), 1.5), "its text");
  text = utf16_to_utf8(text, job.name());
  MemoryInput converted(text);
  return read_columns(converted, hints, job);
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

std::string write_columns(const Signal& signal, char separator, const Job& job) {
  if (signal.shape.size() > 2) {
    job.reject(fmt::format("text cannot hold {} dimensions; name a .npy", signal.shape.size()));
  }
  constexpr int longest_number = 25;
  job.require_memory(real_product(signal.values.size(), 2 * longest_number), "its text");
  const Index cells = (signal.shape.size() == 2 ? signal.shape[1] : 1) * signal.width();
  const auto end_of = [=](Index cell) { return (cell + 1) % cells == 0 ? '\n' : separator; };
  std::string text = signal.is_complex && separator == ' ' ? "# " : "";
  for (Index cell = 0; signal.is_complex && signal.samples() > 0 && cell < cells; ++cell) {
    text += fmt::format("{}{}{}", cell % 2 == 0 ? "real" : "imag",
                        cells > 2 ? std::to_string(cell / 2) : "", end_of(cell));
  }
  for (Index k = 0; k < std::ssize(signal.values); ++k) {
    const double value = signal.values[k];
    if (signal.is_single_precision) {
      fmt::format_to(std::back_inserter(text), "{}{}", static_cast<float>(value), end_of(k));
    } else {
      fmt::format_to(std::back_inserter(text), "{}{}", value, end_of(k));
    }
    if (k % (1 << 18) == 0)
      job.report(static_cast<double>(k) / static_cast<double>(signal.values.size()));
  }
  return text;
}

}  // namespace

SignalFile read_signal(Input& input, const ColumnHints& hints, const Job& job) {
  if (!input.peek(gzip_magic.size()).starts_with(gzip_magic))
    return read_unpacked(input, hints, job);
  return read_unpacked(*open_gzip(input, job), hints, job);
}

std::optional<SignalFormat> signal_format(const std::string& name) {
  const std::string ending = lower_case(std::filesystem::path(name).extension().string());
  if (ending == ".npy") return SignalFormat::npy;
  if (ending == ".csv") return SignalFormat::csv;
  if (ending == ".txt") return SignalFormat::text;
  return std::nullopt;
}

std::string write_signal(const Signal& signal, SignalFormat format, const Job& job) {
  if (format == SignalFormat::npy) return write_array(signal, job);
  return write_columns(signal, format == SignalFormat::csv ? ',' : ' ', job);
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
