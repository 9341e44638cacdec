#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "core/text.hpp"
#include "hpl/dat.hpp"
#include "hpl/dat_fields.hpp"
#include "hpl/dat_scanner.hpp"
#include "io/lines.hpp"
#include "io/text_file.hpp"
#include "yoke/error.hpp"

namespace yoke::hpl {
namespace {

using Lines = std::vector<io::Line>;

template <class Value>
std::vector<Value> read_list(DatScanner& scanner, const Field& list) {
  const Count count = scanner.read_count(list);
  std::vector<Value> values;
  for (const int value : scanner.read_integers(list, count)) {
    values.push_back(static_cast<Value>(value));
  }
  return values;
}

Output read_output_device(DatScanner& scanner) {
  const std::string_view word = scanner.read_word(field::output);
  if (!word.empty() && !starts_with_integer(word)) {
    if (word != "file") {
      scanner.warn(quote(word) +
                   " is neither 6 (stdout) nor 7 (stderr), so output goes to the file");
    }
    return Output::file;
  }
  const int unit = scanner.to_integer(word, field::output);
  if (unit == stdout_unit) return Output::standard_output;
  return unit == stderr_unit ? Output::standard_error : Output::file;
}

void read_output(DatScanner& scanner, Dat& dat) {
  const std::string_view name = scanner.read_word(field::output_file);
  dat.output = read_output_device(scanner);
  if (!name.empty()) {
    dat.output_file = name;
  } else if (dat.output == Output::file) {
    scanner.reject("output goes to a file, but the line above is blank", field::output_file);
  }
}

void read_grids(DatScanner& scanner, Dat& dat) {
  const Count count = scanner.read_count({.label = "grids"});
  const std::vector<int> rows = scanner.read_integers(field::grid_rows, count);
  dat.grids_line = static_cast<int>(scanner.current_line().number);
  const std::vector<int> columns = scanner.read_integers(field::grid_columns, count);
  dat.grids.resize(count.value);
  for (std::size_t i = 0; i < count.value; ++i) dat.grids[i] = {.p = rows[i], .q = columns[i]};
}

Dat read_fields(DatScanner& scanner) {
  Dat dat;
  read_output(scanner, dat);
  dat.sizes = read_list<std::int64_t>(scanner, field::sizes);
  dat.block_sizes = read_list<std::int64_t>(scanner, field::block_sizes);
  dat.mapping = static_cast<ProcessMapping>(scanner.read_integer(field::mapping));
  read_grids(scanner, dat);
  dat.threshold = scanner.read_real(field::threshold);
  dat.leaf_variants = read_list<PanelVariant>(scanner, field::leaf_variants);
  dat.leaf_widths = read_list<int>(scanner, field::leaf_widths);
  dat.panel_splits = read_list<int>(scanner, field::panel_splits);
  dat.recursive_variants = read_list<PanelVariant>(scanner, field::recursive_variants);
  dat.broadcasts = read_list<Broadcast>(scanner, field::broadcasts);
  dat.lookahead_depths = read_list<int>(scanner, field::lookahead_depths);
  dat.swap = static_cast<Swap>(scanner.read_integer(field::swap));
  dat.swap_threshold = scanner.read_integer(field::swap_threshold);
  dat.l1_storage = static_cast<Storage>(scanner.read_integer(field::l1_storage));
  dat.u_storage = static_cast<Storage>(scanner.read_integer(field::u_storage));
  dat.equilibration = scanner.read_integer(field::equilibration) == 1;
  dat.alignment = scanner.read_integer(field::alignment);
  return dat;
}

bool holds_values(const io::Line& line) {
  return !line.blank() && starts_with_integer(line.words.front());
}

bool is_labelled_alignment(const io::Line& line) {
  return holds_values(line) && std::ranges::count(line.words, field::alignment.label) > 0;
}

/// A line too many or too few moves every later field, and small integers fit almost anywhere.
/// What gives it away is the end of the file: the last field's label out of place or, failing
/// that, values left over.
std::optional<std::string> sign_of_shift(const Lines& lines) {
  if (lines.size() < dat_lines || !is_labelled_alignment(lines[dat_lines - 1])) {
    if (const auto last = std::ranges::find_if(lines, is_labelled_alignment); last != lines.end()) {
      const bool early = static_cast<std::size_t>(last - lines.begin()) < dat_lines;
      return fmt::format("Line {} is labelled as the alignment, the last of {} lines, so {}",
                         last->number, dat_lines,
                         early ? "a line above it seems to be missing"
                               : "there seems to be an extra line above it");
    }
  }
  if (lines.size() > dat_lines && holds_values(lines[dat_lines])) {
    return fmt::format(
        "Line {} holds a value that is never read, so there may be an extra line above it",
        lines[dat_lines].number);
  }
  return std::nullopt;
}

/// The outcome of taking some of a file's lines as its 31.
struct Reading {
  std::optional<Dat> dat;
  std::string error;
  std::string misreading;  ///< the first of the warnings that puts the settings in doubt
  std::size_t lines_consumed = 0;
};

Reading try_reading(const Lines& lines, std::string_view file_name) {
  const std::optional<std::string> shift = sign_of_shift(lines);
  DatScanner scanner(lines, file_name);
  try {
    Dat dat = read_fields(scanner);
    if (shift) {
      const std::string text = "fields are known by position, and may be misread. " + *shift;
      if (is_labelled_alignment(lines[dat_lines - 1])) {
        scanner.warn(text);
      } else {
        scanner.warn_of_misreading(text);
      }
    }
    dat.warnings = scanner.warnings();
    return {.dat = std::move(dat), .misreading = scanner.first_misreading()};
  } catch (const InputError& error) {
    return {.error = shift ? fmt::format("{}. {}", error.what(), *shift) : error.what(),
            .lines_consumed = scanner.lines_consumed()};
  }
}

/// `lines` without those that are blank, other than the first `kept`.
Lines without_blanks(Lines lines, std::size_t kept) {
  std::erase_if(lines, [&](const io::Line& line) {
    return line.blank() && static_cast<std::size_t>(line.number) > kept;
  });
  return lines;
}

/// The lines up to the last that is not blank.
Lines split_text(std::string_view text, std::string_view file_name) {
  if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
    throw InputError(
        at_line(file_name, io::split_lines(text.substr(0, zero + 1)).back().number,
                "a zero byte, so this is not text; expected an HPL.dat in ASCII or UTF-8"));
  }
  Lines lines = io::split_lines(text);
  while (!lines.empty() && lines.back().blank()) lines.pop_back();
  if (lines.empty()) {
    throw InputError(
        at_line(file_name, 1, "the file is empty; expected the 31 lines of an HPL.dat"));
  }
  return lines;
}

}  // namespace

Dat parse_dat(std::string_view text, std::string_view file_name, const DatOptions& options) {
  const Lines lines = split_text(text, file_name);
  Reading best = try_reading(lines, file_name);

  // A blank first or second line is either stray, or the title.
  for (const std::size_t kept : {std::size_t{0}, dat_title_lines}) {
    if (best.dat) break;
    const Lines filled = without_blanks(lines, kept);
    // Too few are left, so a blank stands where a value should be, and the first error says where.
    if (filled.size() < dat_lines && lines.size() >= dat_lines) continue;
    Reading reading = try_reading(filled, file_name);
    if (reading.dat || reading.lines_consumed > best.lines_consumed) best = std::move(reading);
  }
  if (!best.dat) throw InputError(best.error);
  if (options.is_strict && !best.misreading.empty()) {
    throw InputError(best.misreading + ". Correct the file, or accept that with --as-netlib");
  }
  return *std::move(best.dat);
}

Dat read_dat(const std::filesystem::path& file, const DatOptions& options) {
  constexpr std::size_t max_bytes = 1 << 20;
  return parse_dat(io::read_ascii_text(file, max_bytes, options.encoding), file.string(), options);
}

}  // namespace yoke::hpl
