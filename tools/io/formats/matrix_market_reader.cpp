#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "core/pages.hpp"
#include "core/text.hpp"
#include "io/formats/matrix_market.hpp"
#include "io/formats/matrix_market_header.hpp"
#include "io/pipeline.hpp"
#include "yoke/error.hpp"

namespace yoke::io {
namespace matrix_market {
namespace {

/// One line of data. What the file does not give keeps these defaults.
struct Entry {
  std::array<Index, 2> position = {1, 1};
  std::array<double, 2> value = {1, 0};
};

/// Removes blanks from the front of `text`, which ends with a line end. Returns whether there were
/// any.
bool scan_blanks(std::string_view& text) {
  const std::size_t size = text.size();
  while (text.front() == ' ' || text.front() == '\t') text.remove_prefix(1);
  return text.size() < size;
}

bool scan_line_end(std::string_view& text) {
  const std::size_t size = text.size();
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return text.size() < size;
}

/// Parses data lines with a fast path for plain, valid lines, and a slow path that handles the rest
/// or reports the error.
class EntryParser {
 public:
  EntryParser(const Header& header, const Job& job)
      : indices_(header.indices_per_entry()),
        values_(header.values_per_entry),
        limits_{header.rows, header.cols},
        job_(job) {}

  /// Takes the first line off `text`. Returns false if it is blank or a comment.
  bool take(std::string_view& text, Index line, Entry& entry) const {
    if (std::string_view rest = text; scan_plain(rest, entry)) {
      text = rest;
      return true;
    }
    return parse_carefully(take_line(text), line, entry);
  }

 private:
  bool scan_plain(std::string_view& text, Entry& entry) const {
    bool separated = true;
    scan_blanks(text);
    for (Index k = 0; k < indices_; ++k) {
      Index& index = entry.position[k];
      if (!scan_count(text, index) || index < 1 || index > limits_[k]) return false;
      separated = scan_blanks(text);
    }
    for (Index k = 0; k < values_; ++k) {
      double& value = entry.value[k];
      if (!separated || !scan_real(text, value) || !std::isfinite(value)) return false;
      separated = scan_blanks(text);
    }
    return scan_line_end(text);
  }

  [[gnu::cold]] bool parse_carefully(std::string_view text, Index line, Entry& entry) const {
    const std::vector<std::string_view> words = data_words(text);
    if (words.empty()) return false;
    if (std::ssize(words) != indices_ + values_) {
      constexpr std::array index_names = {"", "row ", "row column "};
      constexpr std::array value_names = {"", "value ", "real imaginary "};
      job_.reject(line,
                  fmt::format("by the banner an entry is: {}{}(with blanks between); found {}",
                              index_names[indices_], value_names[values_], quote(text)));
    }
    for (Index k = 0; k < indices_; ++k) entry.position[k] = index(words[k], k, line);
    for (Index k = 0; k < values_; ++k) {
      const std::optional<double> value = parse_real(words[indices_ + k]);
      if (!value) job_.reject(line, why_not_real(words[indices_ + k]));
      entry.value[k] = *value;
    }
    return true;
  }

  [[nodiscard]] Index index(std::string_view word, Index axis, Index line) const {
    const std::optional<Index> value = parse_whole(word);
    if (value && *value >= 1 && *value <= limits_[axis]) return *value;
    job_.reject(line, fmt::format("the {} index {} is not in the range from 1 to {}{}",
                                  axis == 0 ? "row" : "column", quote(word), limits_[axis],
                                  value == 0 ? "; Matrix Market counts from 1" : ""));
  }

  Index indices_;
  Index values_;
  std::array<Index, 2> limits_;
  const Job& job_;
};

template <class T>
void append(std::vector<T>& all, const std::vector<T>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

/// Reads the lines of data, in blocks that threads parse. An array has only values.
class BodyReader {
 public:
  BodyReader(const Header& header, LineReader& lines, const Job& job, Triplets& result)
      : header_(header), lines_(lines), job_(job), result_(result), last_line_(header.size_line) {}

  void read() {
    const double max_blocks = std::ceil(lines_.remaining().bytes / max_line_bytes);
    std::vector<Block> blocks(static_cast<int>(std::clamp<double>(max_blocks, 1, job_.threads())));
    run_pipeline(job_, static_cast<int>(blocks.size()),
                 {.fetch = [&](int slot) { return lines_.next_block(blocks[slot].text); },
                  .work = [&](int slot) { try_parsing(blocks[slot]); },
                  .commit = [&](int slot) { commit(blocks[slot]); }});
    if (entries_ < header_.entries) {
      job_.reject(last_line_, fmt::format("the file ends after {} of the {} entries that line {} "
                                          "declares; it seems to be cut short",
                                          entries_, header_.entries, header_.size_line));
    }
  }

 private:
  struct alignas(slot_alignment) Block {
    std::string text;
    Triplets parsed;
    Index entries = 0;
    Index lines = 0;
    bool failed = false;
  };

  /// Throws InputError at the first bad line, or at the entry after the first `room`.
  void parse(Block& block, Index line_before, Index room) const {
    std::string_view text = block.text;
    if (!text.ends_with('\n') && !text.ends_with('\r')) lines_.reject_long_line(line_before + 1);
    Triplets& parsed = block.parsed;
    parsed.row_indices.clear();
    parsed.col_indices.clear();
    parsed.values.clear();

    const EntryParser parser(header_, job_);
    Index line = line_before;
    Index entries = 0;
    for (Entry entry; !text.empty();) {
      if (!parser.take(text, ++line, entry)) continue;
      if (++entries > room) reject_surplus(line);
      if (header_.is_coordinate) {
        parsed.row_indices.push_back(entry.position[0] - 1);
        parsed.col_indices.push_back(entry.position[1] - 1);
      }
      parsed.values.push_back(entry.value[0]);
      if (header_.is_complex()) parsed.values.push_back(entry.value[1]);
    }
    block.entries = entries;
    block.lines = line - line_before;
  }

  /// The number of lines and entries before a block is known only when it is committed. A block
  /// with an error is parsed again then, to get the right line number.
  void try_parsing(Block& block) const {
    try {
      parse(block, 0, header_.entries);
    } catch (const InputError&) {
      block.failed = true;
    }
  }

  void commit(Block& block) {
    const Index room = header_.entries - entries_;
    if (block.failed || block.entries > room) parse(block, last_line_, room);
    append(result_.row_indices, block.parsed.row_indices);
    append(result_.col_indices, block.parsed.col_indices);
    append(result_.values, block.parsed.values);
    entries_ += block.entries;
    last_line_ += block.lines;
  }

  [[noreturn]] void reject_surplus(Index line) const {
    job_.reject(line, fmt::format("there are more entries than the {} that line {} declares",
                                  header_.entries, header_.size_line));
  }

  const Header& header_;
  LineReader& lines_;
  const Job& job_;
  Triplets& result_;
  Index entries_ = 0;
  Index last_line_;
};

SparseMatrix read_coordinates(const Header& header, LineReader& lines, const Job& job) {
  Triplets triplets = reserve_triplets(job, header.rows, header.cols,
                                       static_cast<double>(header.entries), header.is_complex());
  // Commits are serial, so pre-fault the pages here. Not for a compressed file: its declared size
  // is less trustworthy, and decompression is the bottleneck anyway.
  if (lines.remaining().exact) {
    touch_capacity(triplets.row_indices, job.threads());
    touch_capacity(triplets.col_indices, job.threads());
    touch_capacity(triplets.values, job.threads());
  }
  BodyReader(header, lines, job, triplets).read();
  return compress(std::move(triplets), job.threads());
}

/// `packed` is the lower triangle by columns, without the diagonal if the matrix is skew.
DenseMatrix unpack_triangle(const Header& header, const std::vector<double>& packed,
                            const Job& job) {
  DenseMatrix matrix = dense_zeros(job, header.rows, header.cols, header.is_complex());
  auto source = packed.begin();
  for (Index col = 0; col < matrix.cols; ++col) {
    const Index top = header.symmetry == Symmetry::skew_symmetric ? col + 1 : col;
    const auto target = matrix.values.begin() + (col * matrix.rows + top) * matrix.width();
    source = std::ranges::copy_n(source, (matrix.rows - top) * matrix.width(), target).in;
  }
  return matrix;
}

DenseMatrix read_array(const Header& header, LineReader& lines, const Job& job) {
  const Index count = header.entries * header.values_per_entry;
  job.require_memory(real_product(count, sizeof(double)), "its values");
  Triplets listed;
  reserve_large(listed.values, count);
  BodyReader(header, lines, job, listed).read();
  if (header.symmetry != Symmetry::general) return unpack_triangle(header, listed.values, job);
  return {header.rows, header.cols, header.is_complex(), std::move(listed.values)};
}

}  // namespace
}  // namespace matrix_market

Contents read_matrix_market(Input& input, const Job& job) {
  LineReader lines(input, job);
  const matrix_market::Header header = matrix_market::read_header(lines, job);
  Contents contents{.symmetry = header.symmetry,
                    .is_pattern = header.values_per_entry == 0,
                    .is_vector = header.is_vector};
  if (header.is_coordinate) {
    contents.matrix = matrix_market::read_coordinates(header, lines, job);
  } else {
    contents.matrix = matrix_market::read_array(header, lines, job);
  }
  return contents;
}

}  // namespace yoke::io
