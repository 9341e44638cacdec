#include "io/formats/npy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/numbers.hpp"
#include "core/pages.hpp"
#include "core/text.hpp"
#include "yoke/transpose.hpp"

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
  file += {1, 0};  // the version
  file += {static_cast<char>(header.size() & 0xff), static_cast<char>(header.size() >> 8)};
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
  std::size_t length = 0;
  for (Index k = length_bytes - 1; k >= 0; --k) {
    length = length << 8 | static_cast<unsigned char>(preamble[8 + k]);
  }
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

ValueType NpyArray::value_type() const {
  return {static_cast<ValueType::Kind>(kind_), item_bytes_};
}

/// Passes the items in blocks to `consume`, as spans of their parts, in this machine's byte order.
template <class Consume>
void NpyArray::read_blocks(Consume consume) {
  constexpr Index block_parts = 1 << 15;
  const bool is_number = value_type().visit_part([&]<class Part>(Part) {
    std::vector<Part> block;
    for (Index left = count_ * value_type().parts(); left > 0; left -= block_parts) {
      block.resize(std::min(left, block_parts));
      const std::span bytes(reinterpret_cast<char*>(block.data()), block.size() * sizeof(Part));
      if (input_.read(bytes) < bytes.size()) reject(cut_short);
      for (std::size_t at = 0; swapped_ && at < bytes.size(); at += sizeof(Part)) {
        std::ranges::reverse(bytes.subspan(at, sizeof(Part)));
      }
      consume(std::span<const Part>(block));
      job_.poll();
    }
  });
  if (!is_number) reject_type("float64 or complex128");
  if (!input_.peek(1).empty()) reject("is followed by more data than its header declares");
}

template <class T>
std::vector<T> NpyArray::read_numbers() {
  const Index parts = count_ * value_type().parts();
  job_.require_memory(real_product(parts, sizeof(T)), label_);
  std::vector<T> numbers;
  reserve_large(numbers, parts);
  read_blocks([&](auto block) { numbers.insert(numbers.end(), block.begin(), block.end()); });
  return numbers;
}

EntryFile NpyArray::read_dense() {
  job_.require_memory(real_product(count_, item_bytes_), label_);
  EntryList list{.shape = shape_, .type = value_type()};
  reserve_large(list.values, count_ * item_bytes_);
  read_blocks([&](auto block) { list.append_values(block); });
  return {.list = std::move(list),
          .format = EntryFormat::npz,
          .is_by_rows = !fortran_order_,
          .first_index = 0};
}

std::vector<double> NpyArray::read_any_values() {
  return read_numbers<double>();
}

std::vector<Index> NpyArray::read_integers() {
  if (!value_type().is_integer()) reject_type("int64");
  return read_numbers<Index>();
}

std::string NpyArray::read_text() {
  if ((kind_ != 'S' && kind_ != 'U') || count_ != 1) reject("is not a string");
  std::string text(item_bytes_, '\0');
  if (input_.read(text) < text.size()) reject(cut_short);
  std::erase(text, '\0');  // the padding, and the high bytes of UTF-32
  return text;
}

void NpyArray::reject_type(std::string_view wanted) const {
  reject(fmt::format("has the type {}; save it as {}",
                     quote(fmt::format("{}{}", kind_, item_bytes_)), wanted));
}

void NpyArray::reject(std::string_view cause) const {
  job_.reject(fmt::format("{} {}", label_, cause));
}

EntryFile read_npy(Input& input, const Job& job) {
  NpyArray array(input, "the array", job);
  if (array.shape().empty() || array.shape().size() > most_tensor_modes) {
    array.reject(fmt::format("has {} dimensions, but must have 1 to {}", array.shape().size(),
                             most_tensor_modes));
  }
  return array.read_dense();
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
