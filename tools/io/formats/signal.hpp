#pragma once

// Dense arrays of samples, as .npy or as columns of text; docs/fft.md describes both. Unlike a
// matrix, a signal may hold NaN and infinity. All throw InputError, MemoryError and Cancelled.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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

struct ColumnHints {
  std::optional<Index> column;  ///< the only one to read, counted from 0
  bool are_pairs = false;       ///< of a real and an imaginary part
};

struct SignalFile {
  Signal signal;
  SignalFormat format = SignalFormat::npy;
};

/// Detects the format from the content, and unwraps gzip and UTF-16.
SignalFile read_signal(Input& input, const ColumnHints& hints, const Job& job);
SignalFile read_columns(Input& input, const ColumnHints& hints, const Job& job);

/// By a name's ending, if that is known.
std::optional<SignalFormat> signal_format(const std::string& name);

/// The text formats need one or two dimensions.
std::string write_signal(const Signal& signal, SignalFormat format, const Job& job);

/// `signal` cut, or padded with zeros, to `length` along `axis`.
Signal resized(const Signal& signal, int axis, Index length, const Job& job);

}  // namespace yoke::io
