#include "io/formats/fortran_records.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/numbers.hpp"
#include "core/pages.hpp"
#include "core/text.hpp"
#include "io/pipeline.hpp"

namespace yoke::io {
namespace {

using Fields = std::vector<std::string_view>;

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// The first number on a trimmed line ends at a blank, unless the blank replaces an exponent's plus
/// sign, or else at a minus sign after its exponent.
std::string_view first_number(std::string_view line) {
  bool in_exponent = false;
  for (std::size_t at = 1; at < line.size(); ++at) {
    if (is_exponent_letter(line[at - 1])) {
      in_exponent = true;
    } else if (is_blank(line[at]) || (in_exponent && line[at] == '-')) {
      return line.substr(0, at);
    }
  }
  return line;
}

void cut_at_blanks(std::string_view line, Fields& fields) {
  fields.clear();
  for (line = trim(line); !line.empty(); line = trim(line.substr(fields.back().size()))) {
    fields.push_back(first_number(line));
  }
}

void cut_by_width(std::string_view line, std::size_t width, Fields& fields) {
  fields.clear();
  for (; !trim(line).empty(); line.remove_prefix(std::min(width, line.size()))) {
    fields.push_back(trim(line.substr(0, width)));
  }
}

/// Reads a list in blocks of lines that threads parse. `parse_field(text, line)` gives a number or
/// throws, and `check(previous, next, line)` sees each pair of neighbours in order.
template <class T, class ParseField, class Check>
class ListReader {
 public:
  ListReader(LineReader& lines, const FortranList& list, const Job& job, ParseField parse_field,
             Check check)
      : lines_(lines), list_(list), job_(job), parse_field_(parse_field), check_(check) {}

  std::vector<T> read() && {
    reserve_large(numbers_, list_.count);
    const Index max_blocks = ceil_div(list_.count * list_.format.width, block_bytes);
    std::vector<Block> blocks(std::clamp<Index>(max_blocks, 1, job_.threads()));
    run_pipeline(job_, static_cast<int>(blocks.size()),
                 {.fetch = [&](int slot) { return fetch(blocks[slot]); },
                  .work = [&](int slot) { parse(blocks[slot]); },
                  .commit = [&](int slot) { commit(blocks[slot]); }});
    if (fetched_ < list_.count) {
      job_.reject(lines_.number(),
                  fmt::format("the file ends after {} of the {} {}; it seems to be cut short",
                              fetched_, list_.count, list_.name));
    }
    return std::move(numbers_);
  }

 private:
  static constexpr Index block_bytes = 1 << 18;

  struct Record {
    Range text;  ///< within the block's
    Index line;
    Index count;
  };

  struct alignas(slot_alignment) Block {
    std::string text;
    std::vector<Record> records;
    std::vector<T> numbers;
  };

  bool fetch(Block& block) {
    block.text.clear();
    block.records.clear();
    while (fetched_ < list_.count && std::ssize(block.text) < block_bytes) {
      const std::optional<std::string_view> line = lines_.next();
      if (!line) break;
      const Index start = std::ssize(block.text);
      const Index count = std::min(list_.format.per_line, list_.count - fetched_);
      block.text += *line;
      block.records.push_back({{start, std::ssize(block.text)}, lines_.number(), count});
      fetched_ += count;
    }
    return !block.records.empty();
  }

  /// Fields may touch, and then only their width separates them. But some writers, such as SciPy,
  /// ignore their declared width, so split at blanks whenever that gives the expected count.
  void parse(Block& block) const {
    block.numbers.clear();
    Fields fields;
    for (const Record& record : block.records) {
      const auto line = std::string_view(block.text).substr(record.text.begin, record.text.size());
      cut_at_blanks(line, fields);
      if (std::ssize(fields) != record.count) cut_by_width(line, list_.format.width, fields);
      // In old files, the unused fields of a list's last line may hold remains of an earlier one.
      if (record.count < list_.format.per_line && std::ssize(fields) > record.count) {
        fields.resize(record.count);
      }
      if (std::ssize(fields) != record.count) {
        job_.reject(record.line,
                    fmt::format("by the header this line has {} {} of width {}, but it has {}",
                                record.count, list_.name, list_.format.width, fields.size()));
      }
      for (const auto field : fields) block.numbers.push_back(parse_field_(field, record.line));
    }
  }

  void commit(const Block& block) {
    auto next = block.numbers.begin();
    for (const Record& record : block.records) {
      for (const auto end = next + record.count; next != end; ++next) {
        if (!numbers_.empty()) check_(numbers_.back(), *next, record.line);
        numbers_.push_back(*next);
      }
    }
  }

  LineReader& lines_;
  const FortranList& list_;
  const Job& job_;
  ParseField parse_field_;
  Check check_;
  Index fetched_ = 0;
  std::vector<T> numbers_;
};

template <class T, class ParseField, class Check>
std::vector<T> read_list(LineReader& lines, const FortranList& list, const Job& job,
                         ParseField parse_field, Check check) {
  return ListReader<T, ParseField, Check>(lines, list, job, parse_field, check).read();
}

}  // namespace

std::vector<Index> read_positions(LineReader& lines, const FortranList& list, Index most,
                                  bool ascending, const Job& job) {
  const auto parse_field = [&](std::string_view field, Index line) {
    const std::optional<Index> value = parse_integer(field);
    if (value && *value >= 1 && *value <= most) return *value - 1;
    job.reject(line, fmt::format("{} among the {} is not in the range from 1 to {}", quote(field),
                                 list.name, most));
  };
  const auto check = [&](Index previous, Index next, Index line) {
    if (!ascending || previous <= next) return;
    job.reject(line, fmt::format("the {} fall from {} to {}", list.name, previous + 1, next + 1));
  };
  return read_list<Index>(lines, list, job, parse_field, check);
}

std::vector<double> read_reals(LineReader& lines, const FortranList& list,
                               std::optional<bool> scaling, const Job& job) {
  const auto parse_field = [&](std::string_view field, Index line) {
    const bool is_in_doubt = list.format.is_in_doubt(field);
    const FortranFormat format = is_in_doubt && scaling == false ? FortranFormat() : list.format;
    const std::optional<double> value = format.read_real(field);
    if (!value) job.reject(line, why_not_real(field));
    if (is_in_doubt && !scaling) {
      job.reject(line, fmt::format("by the header's format Fortran reads {} as {}, but would not "
                                   "have written it so; say --fortran-scaling yes, or no to take "
                                   "it as it stands",
                                   quote(field), *value));
    }
    return *value;
  };
  return read_list<double>(lines, list, job, parse_field, [](double, double, Index) {});
}

}  // namespace yoke::io
