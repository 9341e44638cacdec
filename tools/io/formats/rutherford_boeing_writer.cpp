#include <fmt/format.h>

#include <iterator>

#include "core/text.hpp"
#include "io/formats/rutherford_boeing.hpp"
#include "io/pipeline.hpp"

namespace yoke::io {
namespace {

constexpr Index line_width = 80;

/// How a list of numbers is laid out. Each field starts with a blank.
struct RecordLayout {
  Index count;
  Index width;

  [[nodiscard]] Index per_line() const { return line_width / width; }
  [[nodiscard]] Index lines() const { return ceil_div(count, per_line()); }
};

RecordLayout layout_of(const std::vector<Index>& positions, Index most) {
  return {std::ssize(positions), static_cast<Index>(fmt::formatted_size(" {}", most))};
}

/// `write_field(out, k)` writes the k-th number.
template <class WriteField>
void append_list(std::string& text, RecordLayout layout, const Job& job, WriteField write_field) {
  constexpr Index numbers_per_block = 1 << 15;
  append_in_parallel(job, text, layout.count, numbers_per_block, [&](Range part, std::string& out) {
    for (Index k = part.begin; k < part.end; ++k) {
      write_field(std::back_inserter(out), k);
      if ((k + 1) % layout.per_line() == 0 || k + 1 == layout.count) out += '\n';
    }
  });
}

void append_positions(std::string& text, const std::vector<Index>& positions, RecordLayout layout,
                      const Job& job) {
  append_list(text, layout, job, [&](auto out, Index k) {
    fmt::format_to(out, "{:{}}", positions[k] + 1, layout.width);
  });
}

char structure_letter(const SparseMatrix& matrix, Symmetry symmetry) {
  if (symmetry == Symmetry::symmetric) return 's';
  if (symmetry == Symmetry::hermitian) return 'h';
  if (symmetry == Symmetry::skew_symmetric) return 'z';
  return matrix.rows == matrix.cols ? 'u' : 'r';
}

std::string integer_format(RecordLayout layout) {
  return fmt::format("({}I{})", layout.per_line(), layout.width);
}

}  // namespace

std::string write_rutherford_boeing(const SparseMatrix& matrix, Symmetry symmetry,
                                    std::string_view title, const Job& job) {
  const RecordLayout pointers = layout_of(matrix.starts, matrix.entries() + 1);
  const RecordLayout indices = layout_of(matrix.indices, matrix.rows);
  const RecordLayout values{std::ssize(matrix.values), 25};  // 17 digits round-trip a double
  const Index lines = pointers.lines() + indices.lines() + values.lines();

  std::string text = fmt::format("{:<72.72}{:<8}\n", printable(title), "yoke");
  text += fmt::format("{:14}{:14}{:14}{:14}\n", lines, pointers.lines(), indices.lines(),
                      values.lines());
  text += fmt::format("{}{}{:<12}{:14}{:14}{:14}{:14}\n", matrix.is_complex ? 'c' : 'r',
                      structure_letter(matrix, symmetry), 'a', matrix.rows, matrix.cols,
                      matrix.entries(), 0);
  text += fmt::format("{:<16}{:<16}{:<20}\n", integer_format(pointers), integer_format(indices),
                      "(3E25.16)");
  job.require_memory(real_product(lines, line_width + 1), "its text");
  text.reserve(text.size() + lines * (line_width + 1));

  append_positions(text, matrix.starts, pointers, job);
  append_positions(text, matrix.indices, indices, job);
  append_list(text, values, job,
              [&](auto out, Index k) { fmt::format_to(out, "{:25.16E}", matrix.values[k]); });
  return text;
}

}  // namespace yoke::io
