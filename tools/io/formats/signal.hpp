#pragma once

// Dense arrays of samples, as .npy, WAV or a table; docs/fft.md describes them. Unlike a matrix, a
// signal may hold NaN and infinity. All throw InputError, MemoryError and Cancelled.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/formats/number_table.hpp"
#include "io/input.hpp"

namespace yoke::io {

struct Signal {
  std::vector<Index> shape;
  bool is_complex = false;
  bool is_single_precision = false;  ///< then each value is a float's
  std::vector<double> values;        ///< row-major, and two for a complex sample

  [[nodiscard]] Index width() const { return is_complex ? 2 : 1; }
  [[nodiscard]] Index samples() const { return std::ssize(values) / width(); }
  bool operator==(const Signal&) const = default;
};

enum class SignalFormat : std::uint8_t { npy, csv, text };

struct SignalFile {
  Signal signal;
  SignalFormat format = SignalFormat::npy;  ///< in which to write its transform
  std::optional<double> sample_rate;        ///< of a sound, in Hz along axis 0
  std::optional<Index> first_line;          ///< of a table's numbers
  /// Whether a table's columns seem to be separate series, such as time and value, and not an axis.
  bool may_be_series = false;
};

/// Reads `bytes`, which are already unpacked, in the format that their start shows.
SignalFile read_signal(Input& bytes, const ColumnOptions& options, const Job& job);

/// By a name's ending, if that is known.
std::optional<SignalFormat> signal_format(const std::string& name);

/// The text formats need one or two dimensions. They show `hertz`, if any, beside each row.
std::string write_signal(const Signal& signal, SignalFormat format, const Job& job,
                         std::span<const double> hertz = {});

/// `signal` cut, or padded with zeros, to `length` along `axis`.
Signal resized(const Signal& signal, int axis, Index length, const Job& job);

}  // namespace yoke::io
