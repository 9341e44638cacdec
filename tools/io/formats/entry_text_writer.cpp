#include <fmt/compile.h>
#include <fmt/format.h>

#include <type_traits>

#include "io/formats/entry_text.hpp"
#include "io/pipeline.hpp"

namespace yoke::io {
namespace {

constexpr Index lines_per_block = 1 << 15;

/// As in "-1.2345678901234567e-308", and a separator.
constexpr Index max_number_bytes = 25;

template <class Number>
void append_number(std::string& out, Number number) {
  char text[2 * max_number_bytes];
  const std::string_view digits(text, fmt::format_to(text, FMT_COMPILE("{}"), number));
  out += digits;
  if constexpr (std::is_floating_point_v<Number>) {
    if (digits.find_first_of(".en") == std::string_view::npos) out += ".0";
  }
  out += ' ';
}

/// Appends item `k` of the values, seen as an array of some type of number.
using NumberWriter = void (*)(std::string& out, const EntryList& list, Index k);

/// A float is written as the double that it equals, since readers parse the text as a double.
template <class Part>
void append_item(std::string& out, const EntryList& list, Index k) {
  using Written = std::conditional_t<std::is_floating_point_v<Part>, double, decltype(+Part())>;
  append_number(out, static_cast<Written>(list.value<Part>(k)));
}

}  // namespace

void append_entry_lines(std::string& text, const EntryList& list, const Job& job) {
  const Index parts = list.type.parts();
  Index line_bytes = parts * max_number_bytes;
  for (const Index length : list.shape) line_bytes += std::ssize(std::to_string(length)) + 1;
  job.require_memory(real_product(list.entries(), line_bytes), "its text");
  text.reserve(text.size() + list.entries() * line_bytes);

  NumberWriter append_part = nullptr;
  list.type.visit_part([&]<class Part>(Part) { append_part = append_item<Part>; });
  const auto write_block = [&](Range block, std::string& out) {
    for (Index entry = block.begin; entry < block.end; ++entry) {
      for (const std::vector<Index>& mode : list.coordinates) append_number(out, mode[entry] + 1);
      for (Index part = 0; part < parts; ++part) append_part(out, list, entry * parts + part);
      out.back() = '\n';
    }
  };
  append_in_parallel(job, text, list.entries(), lines_per_block, write_block);
}

}  // namespace yoke::io
