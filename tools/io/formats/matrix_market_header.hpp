#pragma once

#include <string_view>
#include <vector>

#include "io/contents.hpp"
#include "io/line_reader.hpp"

namespace yoke::io::matrix_market {

/// What the banner and the size line say.
struct Header {
  bool is_vector = false;
  bool is_coordinate = false;
  bool is_integer = false;
  Index values_per_entry = 1;  ///< 0 for a pattern, 2 for complex
  Symmetry symmetry = Symmetry::general;
  Index rows = 0;
  Index cols = 1;
  Index entries = 0;  ///< the lines of data that follow
  Index size_line = 0;

  [[nodiscard]] bool is_complex() const { return values_per_entry == 2; }
  [[nodiscard]] Index indices_per_entry() const { return is_coordinate ? (is_vector ? 1 : 2) : 0; }
  [[nodiscard]] Index numbers_per_entry() const { return indices_per_entry() + values_per_entry; }
};

/// Reads up to the first entry, and checks that the rest of the file has room for all of them.
Header read_header(LineReader& lines, const Job& job);

/// The words of a line before any comment.
std::vector<std::string_view> data_words(std::string_view line);

/// An index or a size, which programs that print only reals write as "3.0" or "3e0".
std::optional<Index> parse_whole(std::string_view word);

}  // namespace yoke::io::matrix_market
