#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/contents.hpp"
#include "io/input.hpp"

namespace yoke::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// An array in NumPy's .npy format, of which the constructor reads the header. One of the `read_`
/// functions then reads the items, in the file's order, and checks that nothing follows them.
/// All throw InputError and MemoryError.
class NpyArray {
 public:
  /// `label` is what messages call the array.
  NpyArray(Input& input, std::string label, const Job& job);

  [[nodiscard]] const std::vector<Index>& shape() const { return shape_; }
  [[nodiscard]] bool is_fortran_order() const { return fortran_order_; }
  [[nodiscard]] Index item_bytes() const { return item_bytes_; }
  [[nodiscard]] bool is_complex() const { return kind_ == 'c'; }
  [[nodiscard]] bool is_single_precision() const { return value_type().is_single_precision(); }

  /// Any numbers, with NaN and infinity. A complex one gives two.
  std::vector<double> read_any_values();
  std::vector<Index> read_integers();

  /// Any numbers in their own type, but in this machine's byte order.
  EntryFile read_dense();

  /// A short ASCII string.
  std::string read_text();

  [[noreturn]] void reject(std::string_view cause) const;

 private:
  void parse_type(std::string_view text);
  void parse_shape(std::string_view text);

  [[nodiscard]] ValueType value_type() const;
  [[noreturn]] void reject_type(std::string_view wanted) const;

  template <class Consume>
  void read_blocks(Consume consume);
  template <class T>
  std::vector<T> read_numbers();

  Input& input_;
  std::string label_;
  const Job& job_;
  char kind_ = 0;  ///< NumPy's letter
  Index item_bytes_ = 0;
  bool swapped_ = false;  ///< in the other byte order than this machine's
  bool fortran_order_ = false;
  std::vector<Index> shape_;
  Index count_ = 0;
};

EntryFile read_npy(Input& input, const Job& job);

/// The bytes of a .npy file, in Fortran order. With `is_complex`, two `values` make an item.
std::string write_npy(std::span<const double> values, bool is_complex,
                      const std::vector<Index>& shape, const Job& job);
std::string write_npy(std::span<const Index> integers, const Job& job);
std::string write_npy(std::string_view text, const Job& job);

/// Items of any `type`, such as "f4".
std::string write_npy(std::span<const std::byte> items, std::string_view type,
                      const std::vector<Index>& shape, const Job& job);
std::string write_row_major_npy(std::span<const std::byte> items, std::string_view type,
                                const std::vector<Index>& shape, const Job& job);

}  // namespace yoke::io
