#pragma once

#include <complex>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "io/job.hpp"
#include "sparse/matrix/sparse_matrix.hpp"

namespace yoke::io {

struct ValueType {
  /// The values are NumPy's dtype kind characters.
  enum class Kind : char {
    pattern = 0,
    boolean = 'b',
    integer = 'i',
    unsigned_integer = 'u',
    real = 'f',
    complex = 'c',
  };

  Kind kind = Kind::pattern;
  Index bytes = 0;  ///< of one value

  static ValueType of_doubles(bool is_complex) {
    return is_complex ? ValueType{Kind::complex, 16} : ValueType{Kind::real, 8};
  }

  [[nodiscard]] bool is_pattern() const { return kind == Kind::pattern; }
  [[nodiscard]] bool is_complex() const { return kind == Kind::complex; }
  [[nodiscard]] bool is_integer() const {
    return kind == Kind::integer || kind == Kind::unsigned_integer;
  }
  [[nodiscard]] bool is_single_precision() const {
    return (kind == Kind::real || is_complex()) && bytes == 4 * parts();
  }

  /// The numbers in a value.
  [[nodiscard]] Index parts() const { return is_pattern() ? 0 : value_width(is_complex()); }

  /// Calls `visit` with a zero of the type of those numbers. Returns false if C++ has no such type.
  template <class Visit>
  bool visit_part(Visit visit) const {
    const auto among = [&](auto... zeros) {
      return ((bytes == parts() * Index{sizeof zeros} && (visit(zeros), true)) || ...);
    };
    if (kind == Kind::real || is_complex()) return among(0.0, 0.0F);
    if (kind == Kind::boolean) return among(std::uint8_t{});
    if (kind == Kind::integer) {
      return among(std::int64_t{}, std::int32_t{}, std::int16_t{}, std::int8_t{});
    }
    return kind == Kind::unsigned_integer &&
           among(std::uint64_t{}, std::uint32_t{}, std::uint16_t{}, std::uint8_t{});
  }

  /// "pattern", or NumPy's name, such as "float64".
  [[nodiscard]] std::string name() const;

  bool operator==(const ValueType&) const = default;
};

/// A sparse tensor's entries in the order of a file, duplicates among them. A matrix has order 2.
/// A dense array has a shape and values, but no coordinates.
struct EntryList {
  std::vector<Index> shape;
  std::vector<std::vector<Index>> coordinates;  ///< for each mode, counted from 0
  ValueType type;
  std::vector<char> values;  ///< in this machine's byte order

  static EntryList empty(const std::vector<Index>& shape, ValueType type) {
    return {shape, std::vector<std::vector<Index>>(shape.size()), type};
  }

  /// The columns of `matrix` may be unsorted, and hold duplicates. It is a pattern if it has
  /// entries but no values.
  static EntryList of(SparseMatrix matrix, const Job& job);

  [[nodiscard]] bool is_dense() const { return coordinates.empty(); }
  [[nodiscard]] int order() const { return static_cast<int>(coordinates.size()); }
  [[nodiscard]] Index entries() const { return order() == 0 ? 0 : std::ssize(coordinates[0]); }
  [[nodiscard]] Index bytes_per_entry() const {
    return order() * Index{sizeof(Index)} + type.bytes;
  }

  /// Item `k` of the values, seen as an array of T.
  template <class T>
  [[nodiscard]] T value(Index k) const {
    T item;
    std::memcpy(&item, &values[k * sizeof item], sizeof item);
    return item;
  }

  template <class T>
  void set_value(Index k, T item) {
    std::memcpy(&values[k * sizeof item], &item, sizeof item);
  }

  template <class T>
  void append_value(T item) {
    values.resize(values.size() + sizeof item);
    std::memcpy(&values[values.size() - sizeof item], &item, sizeof item);
  }

  template <class T>
  void append_values(std::span<const T> items) {
    const auto* const first = reinterpret_cast<const char*>(items.data());
    values.insert(values.end(), first, first + items.size_bytes());
  }

  /// Appends an entry at `position`, with value `k` of `source`, which has the same type.
  void append(std::span<const Index> position, const EntryList& source, Index k);

  /// Value `k`, rounded to doubles; 0 in a pattern.
  [[nodiscard]] std::complex<double> number(Index k) const;

  /// Gives a pattern the value 1 for each entry, and leaves any other list alone.
  void fill_pattern(const Job& job);

  [[nodiscard]] Index capacity() const {
    return static_cast<Index>(is_dense() ? values.capacity() / type.bytes
                                         : coordinates[0].capacity());
  }

  /// Makes room for `count` entries in all. Throws MemoryError.
  void reserve(Index count, const Job& job);

  void resize(Index count);

  /// The shape that the coordinates alone imply, which has no trailing empty slices.
  [[nodiscard]] std::vector<Index> occupied_shape() const;

  bool operator==(const EntryList&) const = default;
};

/// The row of each entry of a matrix that is compressed by rows, or likewise its column.
std::vector<Index> expand_starts(const std::vector<Index>& starts, const Job& job);

}  // namespace yoke::io
