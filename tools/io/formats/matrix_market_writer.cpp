#include <fmt/compile.h>
#include <fmt/format.h>

#include "core/text.hpp"
#include "io/formats/entry_text.hpp"
#include "io/formats/matrix_market.hpp"
#include "io/pipeline.hpp"

namespace yoke::io {
namespace {

constexpr Index entries_per_block = 1 << 15;

/// As in "-1.2345678901234567e-308", and a separator.
constexpr Index max_value_bytes = 25;

/// The text of one entry. Values have the fewest digits that read back as the same double.
class EntryLine {
 public:
  void add_position(Index row, Index col) {
    end_ = fmt::format_to(end_, FMT_COMPILE("{} {} "), row + 1, col + 1);
  }

  void finish(const std::vector<double>& values, Index entry, Index width, std::string& out) {
    for (Index part = 0; part < width; ++part) {
      end_ = fmt::format_to(end_, FMT_COMPILE("{} "), values[entry * width + part]);
    }
    end_[-1] = '\n';
    out.append(text_, end_ - text_);
    end_ = text_;
  }

 private:
  char text_[128];
  char* end_ = text_;
};

std::string banner(std::string_view layout, bool is_complex, Symmetry symmetry) {
  return fmt::format("%%MatrixMarket matrix {} {} {}\n", layout, is_complex ? "complex" : "real",
                     to_string(symmetry));
}

std::string_view field_of(ValueType type) {
  if (type.is_pattern()) return "pattern";
  if (type.is_complex()) return "complex";
  if (type.kind == ValueType::Kind::real) return "real";
  // SciPy's field name, needed only for values that may exceed 2^63.
  return type == ValueType{ValueType::Kind::unsigned_integer, 8} ? "unsigned-integer" : "integer";
}

void reserve_lines(std::string& text, Index lines, Index line_bytes, const Job& job) {
  job.require_memory(real_product(lines, line_bytes), "its text");
  text.reserve(text.size() + lines * line_bytes);
}

}  // namespace

std::string write_matrix_market(const SparseMatrix& matrix, Symmetry symmetry,
                                std::string_view title, const Job& job) {
  std::string text = banner("coordinate", matrix.is_complex, symmetry);
  if (!title.empty()) text += fmt::format("% {}\n", printable(title));
  const std::string shape = fmt::format("{} {} ", matrix.rows, matrix.cols);
  text += fmt::format("{}{}\n", shape, matrix.entries());
  reserve_lines(text, matrix.entries(), std::ssize(shape) + matrix.width() * max_value_bytes, job);

  const auto write_entries = [&](Range entries, std::string& out) {
    Index col = matrix.column_of(entries.begin);
    EntryLine line;
    for (Index entry = entries.begin; entry < entries.end; ++entry) {
      while (matrix.starts[col + 1] <= entry) ++col;
      line.add_position(matrix.indices[entry], col);
      line.finish(matrix.values, entry, matrix.width(), out);
    }
  };
  append_in_parallel(job, text, matrix.entries(), entries_per_block, write_entries);
  return text;
}

std::string write_matrix_market(const DenseMatrix& matrix, const Job& job) {
  std::string text = banner("array", matrix.is_complex, Symmetry::general);
  text += fmt::format("{} {}\n", matrix.rows, matrix.cols);
  const Index count = matrix.rows * matrix.cols;
  reserve_lines(text, count, matrix.width() * max_value_bytes, job);

  append_in_parallel(job, text, count, entries_per_block, [&](Range entries, std::string& out) {
    EntryLine line;
    for (Index entry = entries.begin; entry < entries.end; ++entry) {
      line.finish(matrix.values, entry, matrix.width(), out);
    }
  });
  return text;
}

std::string write_matrix_market(const EntryList& list, const Job& job) {
  std::string text = fmt::format("%%MatrixMarket matrix coordinate {} general\n{} {} {}\n",
                                 field_of(list.type), list.shape[0], list.shape[1], list.entries());
  append_entry_lines(text, list, job);
  return text;
}

}  // namespace yoke::io
