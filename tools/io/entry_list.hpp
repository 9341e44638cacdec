#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "io/job.hpp"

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

  /// "pattern", or NumPy's name, such as "float64".
  [[nodiscard]] std::string name() const;

  bool operator==(const ValueType&) const = default;
};

/// A sparse tensor's entries in the order of a file, duplicates among them. A matrix has order 2.
struct EntryList {
  std::vector<Index> shape;
  std::vector<std::vector<Index>> coordinates;  ///< for each mode, counted from 0
  ValueType type;
  std::vector<char> values;  ///< in this machine's byte order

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

  /// Makes room for `count` entries in all. Throws MemoryError.
  void reserve(Index count, const Job& job);

  void resize(Index count);

  /// The shape that the coordinates alone imply, which has no trailing empty slices.
  [[nodiscard]] std::vector<Index> occupied_shape() const;

  bool operator==(const EntryList&) const = default;
};

}  // namespace yoke::io
