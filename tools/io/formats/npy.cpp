#include "io/formats/npy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/numbers.hpp"
#include "core/pages.hpp"
#include "core/text.hpp"
#include "io/little_endian.hpp"

namespace yoke::io {
namespace {

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr std::string_view cut_short = "is cut short";

/// The header is a Python dictionary. This gives the text from the value of `key` onward.
std::string_view value_of(std::string_view header, std::string_view key) {
  std::size_t at = header.find(fmt::format("'{}'", key));
  if (at == std::string_view::npos) at = header.find(fmt::format("\"{}\"", key));
  at = header.find_first_not_of(": ", header.find(':', at));
  return header.substr(std::min(at, header.size()));
}

template <class Stored, class T>
void append_converted(std::string_view bytes, bool swapped, std::vector<T>& numbers) {
  const std::size_t first = numbers.size();
  numbers.resize(first + bytes.size() / sizeof(Stored));
  for (std::size_t k = 0; first + k < numbers.size(); ++k) {
    std::array<char, sizeof(Stored)> item;
    std::memcpy(item.data(), &bytes[k * sizeof(Stored)], sizeof(Stored));
    if (swapped) std::ranges::reverse(item);
    numbers[first + k] = static_cast<T>(+std::bit_cast<Stored>(item));
  }
}

template <class T>
using Converter = void (*)(std::string_view, bool, std::vector<T>&);

/// Null if such numbers do not convert to T.
template <class T>
Converter<T> converter_for(char kind, Index bytes) {
  if (kind == 'i' && bytes == 1) return append_converted<std::int8_t, T>;
  if (kind == 'i' && bytes == 2) return append_converted<std::int16_t, T>;
  if (kind == 'i' && bytes == 4) return append_converted<std::int32_t, T>;
  if (kind == 'i' && bytes == 8) return append_converted<std::int64_t, T>;
  if ((kind == 'u' || kind == 'b') && bytes == 1) return append_converted<std::uint8_t, T>;
  if (kind == 'u' && bytes == 2) return append_converted<std::uint16_t, T>;
  if (kind == 'u' && bytes == 4) return append_converted<std::uint32_t, T>;
  if (kind == 'u' && bytes == 8) return append_converted<std::uint64_t, T>;
  if constexpr (std::is_floating_point_v<T>) {
    if ((kind == 'f' || kind == 'c') && bytes == 4) return append_converted<float, T>;
    if ((kind == 'f' || kind == 'c') && bytes == 8) return append_converted<double, T>;
  }
  return nullptr;
}

DenseMatrix rows_to_columns(const DenseMatrix& by_rows, const Job& job) {
  DenseMatrix matrix = dense_zeros(job, by_rows.rows, by_rows.cols, by_rows.is_complex);
  const Index width = matrix.width();
  for (Index row = 0; row < matrix.rows; ++row) {
    for (Index col = 0; col < matrix.cols; ++col) {
      std::copy_n(&by_rows.values[(row * matrix.cols + col) * width], width,
                  &matrix.values[(col * matrix.rows + row) * width]);
    }
  }
  return matrix;
}

template <class T>
std::string write_array(std::span<const T> items, std::string_view type,
                        const std::vector<Index>& shape, const Job& job, bool by_rows = false) {
  constexpr Index alignment = 64;
  constexpr Index preamble_bytes = 10;
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': {}, 'shape': ({}{}), }}", native_order, type,
                  shape.size() > 1 && !by_rows ? "True" : "False", fmt::join(shape, ", "),
                  shape.size() == 1 ? "," : "");
  header.resize(round_up(preamble_bytes + std::ssize(header) + 1, alignment) - preamble_bytes, ' ');
  header.back() = '\n';

  job.require_memory(static_cast<double>(items.size_bytes()), "its bytes");
  std::string file(npy_magic);
  append_little_endian(file, 2, 1);  // version 1.0
  append_little_endian(file, 2, header.size());
  file += header;
  file += std::string_view(reinterpret_cast<const char*>(items.data()), items.size_bytes());
  return file;
}

}  // namespace

NpyArray::NpyArray(Input& input, std::string label, const Job& job)
    : input_(input), label_(std::move(label)), job_(job) {
  // The magic, the version's two bytes, and the header's length: two bytes, or four from version 2.
  const std::string_view preamble = input.peek(12);
  if (!preamble.starts_with(npy_magic)) reject("is not in NumPy's format");
  if (preamble.size() < 12) reject(cut_short);
  if (preamble[6] < 1 || preamble[6] > 3) reject("is in an unknown version of NumPy's format");
  const Index length_bytes = preamble[6] == 1 ? 2 : 4;
  const std::uint64_t length = little_endian(preamble.substr(8, length_bytes));
  if (length > 0xffff) reject("has a damaged header");
  input.skip(8 + length_bytes);

  std::string header(length, ' ');
  if (input.read(header) < length) reject(cut_short);
  parse_type(value_of(header, "descr"));
  const std::string_view order = value_of(header, "fortran_order");
  fortran_order_ = order.starts_with("True");
  if (!fortran_order_ && !order.starts_with("False")) reject("has a damaged header");
  parse_shape(value_of(header, "shape"));
}

/// As in '<f8': the byte order, the kind, and the bytes or characters of an item.
void NpyArray::parse_type(std::string_view text) {
  std::string_view size = text.substr(std::min<std::size_t>(3, text.size()));
  if (!scan_count(size, item_bytes_) || item_bytes_ < 1 || item_bytes_ > 64 ||
      !size.starts_with(text[0])) {
    std::string name(text.substr(0, text.find(',')));
    std::erase(name, '\'');
    reject(fmt::format("has the type {}, which is not a kind of number", quote(name)));
  }
  swapped_ = (text[1] == '<' || text[1] == '>') && text[1] != native_order;
  kind_ = text[2];
  if (kind_ == 'U') item_bytes_ *= 4;
}

/// As in (), (3,) or (3, 4). Python 2 wrote an L after each number.
void NpyArray::parse_shape(std::string_view text) {
  if (!text.starts_with('(')) reject("has a damaged header");
  text.remove_prefix(1);
  double count = 1;
  while (!text.starts_with(')')) {
    Index length = 0;
    if (!scan_count(text, length) || length > max_count) reject("has a damaged header");
    text.remove_prefix(std::min(text.find_first_not_of("L, "), text.size()));
    shape_.push_back(length);
    count = std::min(count * static_cast<double>(length), 2.0 * max_count);
  }
  if (count > max_count || count * static_cast<double>(item_bytes_) > input_.remaining().bytes) {
    reject(fmt::format("declares the shape ({}), {}", fmt::join(shape_, ", "), claim_too_large));
  }
  count_ = static_cast<Index>(count);
}

template <class T>
void NpyArray::require_convertible_to() const {
  const Index width = value_width(is_complex());
  if (converter_for<T>(kind_, item_bytes_ / width) != nullptr && item_bytes_ % width == 0) return;
  reject(fmt::format("has the type {}; save it as {}",
                     quote(fmt::format("{}{}", kind_, item_bytes_)),
                     std::is_integral_v<T> ? "int64" : "float64 or complex128"));
}

template <class Consume>
void NpyArray::read_blocks(Consume consume) {
  constexpr Index block_bytes = 1 << 18;
  std::string block;
  for (Index left = count_ * item_bytes_; left > 0; left -= block_bytes) {
    block.resize(std::min(left, block_bytes));
    if (input_.read(block) < block.size()) reject(cut_short);
    consume(block);
    job_.poll();
  }
  if (!input_.peek(1).empty()) reject("is followed by more data than its header declares");
}

template <class T>
std::vector<T> NpyArray::read_numbers() {
  require_convertible_to<T>();
  const Index width = value_width(is_complex());
  const Converter<T> convert = converter_for<T>(kind_, item_bytes_ / width);
  job_.require_memory(real_product(count_, width, sizeof(T)), label_);
  std::vector<T> numbers;
  reserve_large(numbers, count_ * width);
  read_blocks([&](std::string_view block) { convert(block, swapped_, numbers); });
  return numbers;
}

std::vector<char> NpyArray::read_bytes() {
  require_convertible_to<double>();
  job_.require_memory(real_product(count_, item_bytes_), label_);
  std::vector<char> bytes;
  reserve_large(bytes, count_ * item_bytes_);
  read_blocks(
      [&](std::string_view block) { bytes.insert(bytes.end(), block.begin(), block.end()); });
  if (swapped_) {
    const Index step = item_bytes_ / value_width(is_complex());
    for (auto at = bytes.begin(); at != bytes.end(); at += step) std::reverse(at, at + step);
  }
  return bytes;
}

std::vector<double> NpyArray::read_values() {
  std::vector<double> values = read_numbers<double>();
  const auto bad = std::ranges::find_if(values, [](double x) { return !std::isfinite(x); });
  if (bad != values.end()) {
    reject(fmt::format("holds {}, which is not a finite number, as item {} (counted from 0)", *bad,
                       (bad - values.begin()) / value_width(is_complex())));
  }
  return values;
}

std::vector<double> NpyArray::read_any_values() {
  return read_numbers<double>();
}

std::vector<Index> NpyArray::read_integers() {
  return read_numbers<Index>();
}

std::string NpyArray::read_text() {
  if ((kind_ != 'S' && kind_ != 'U') || count_ != 1) reject("is not a string");
  std::string text(item_bytes_, '\0');
  if (input_.read(text) < text.size()) reject(cut_short);
  std::erase(text, '\0');  // the padding, and the high bytes of UTF-32
  return text;
}

void NpyArray::reject(std::string_view cause) const {
  job_.reject(fmt::format("{} {}", label_, cause));
}

Contents read_npy(Input& input, const Job& job) {
  NpyArray array(input, "the array", job);
  const std::vector<Index>& shape = array.shape();
  if (shape.empty() || shape.size() > 2) {
    array.reject(fmt::format("has {} dimensions, but must have 1 or 2", shape.size()));
  }
  const bool is_vector = shape.size() == 1;
  DenseMatrix matrix{shape[0], is_vector ? 1 : shape[1], array.is_complex(), array.read_values()};
  if (!array.is_fortran_order() && matrix.cols > 1) matrix = rows_to_columns(matrix, job);
  return {.matrix = std::move(matrix),
          .is_single_precision = array.is_single_precision(),
          .is_vector = is_vector,
          .first_index = 0};
}

std::string write_npy(std::span<const double> values, bool is_complex,
                      const std::vector<Index>& shape, const Job& job) {
  return write_array(values, is_complex ? "c16" : "f8", shape, job);
}

std::string write_npy(std::span<const Index> integers, const Job& job) {
  return write_array(integers, "i8", {std::ssize(integers)}, job);
}

std::string write_npy(std::string_view text, const Job& job) {
  return write_array(std::span(text), fmt::format("S{}", text.size()), {}, job);
}

std::string write_npy(std::span<const std::byte> items, std::string_view type,
                      const std::vector<Index>& shape, const Job& job) {
  return write_array(items, type, shape, job);
}

std::string write_row_major_npy(std::span<const std::byte> items, std::string_view type,
                                const std::vector<Index>& shape, const Job& job) {
  return write_array(items, type, shape, job, /*by_rows=*/true);
}

}  // namespace yoke::io
