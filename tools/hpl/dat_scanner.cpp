#include "hpl/dat_scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <type_traits>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "yoke/error.hpp"

namespace yoke::hpl {
namespace {

std::string_view without_sign(std::string_view word) {
  return word.starts_with('+') || word.starts_with('-') ? word.substr(1) : word;
}

template <class Number>
bool starts_with_number(std::string_view word) {
  std::string_view digits = without_sign(word);
  if (std::is_floating_point_v<Number> && digits.starts_with('.')) digits.remove_prefix(1);
  return !digits.empty() && is_digit(digits.front());
}

/// Whether `suffix` cannot be part of the number before it, as in `900Ns` but not in `900k`.
bool is_harmless(std::string_view suffix, const Field& field) {
  return suffix.empty() || suffix == "," || suffix.starts_with('#') || suffix == field.label;
}

std::string describe(const Field& field) {
  std::string name = fmt::format("{} ({})", field.meaning, field.label);
  if (field.min == std::numeric_limits<int>::min()) return name;
  if (field.max == std::numeric_limits<int>::max()) {
    return fmt::format("{}, {} or more", name, field.min);
  }
  return fmt::format("{}, from {} to {}", name, field.min, field.max);
}

std::string_view dialect_note(std::size_t line_count) {
  if (line_count == 13) return ". CHPL's files stop there, but netlib's go on to the tuning fields";
  if (line_count == 27) return ". HPL-GPU's files stop there, and differ from line 26 on";
  return "";
}

}  // namespace

bool starts_with_integer(std::string_view word) {
  return starts_with_number<int>(word);
}

std::string at_line(std::string_view file_name, std::int64_t line, std::string_view text) {
  return fmt::format("{}, line {}: {}", file_name, line, text);
}

template <class Number>
Number DatScanner::to_number(std::string_view word, const Field& field) {
  if (word.empty()) reject("the line is blank", field);
  if (!starts_with_number<Number>(word)) reject(quote(word) + " is not a number", field);

  Number value = 0;
  const char* const last = word.data() + word.size();
  const auto [end, error] =
      std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), last, value);
  if (error != std::errc()) {
    reject(fmt::format("{} does not fit in {} bits", quote(word), 8 * sizeof(Number)), field);
  }
  if (const std::string_view suffix(end, last); !is_harmless(suffix, field)) {
    const std::string text = fmt::format("{} is read as {}: as in netlib's HPL, the {} is ignored",
                                         quote(word), value, quote(suffix));
    if (parse_real(word) == static_cast<double>(value)) {
      warn(text);
    } else {
      warn_of_misreading(text);
    }
  }
  return value;
}

int DatScanner::to_integer(std::string_view word, const Field& field) {
  const int value = to_number<int>(word, field);
  if (value >= field.min && value <= field.max) return value;
  if (!field.fallback) reject(quote(word) + " is out of range", field);
  warn(fmt::format("{} is out of range, so {} is used, as in netlib's HPL; expected {}",
                   quote(word), *field.fallback, describe(field)));
  return *field.fallback;
}

std::string_view DatScanner::read_word(const Field& field) {
  advance(field);
  return current_line().blank() ? std::string_view() : current_line().words.front();
}

double DatScanner::read_real(const Field& field) {
  return to_number<double>(read_word(field), field);
}

int DatScanner::read_integer(const Field& field) {
  return to_integer(read_word(field), field);
}

Count DatScanner::read_count(const Field& list) {
  const std::string label = fmt::format("# of {}", list.label);
  const int value = read_integer({label, "the length of a list", 1, max_list_length});
  return {.value = static_cast<std::size_t>(value), .line = current_line().number};
}

std::vector<int> DatScanner::read_integers(const Field& list, Count count) {
  std::vector<int> values = {read_integer(list)};
  const std::vector<std::string_view>& words = current_line().words;
  for (std::size_t i = 1; i < count.value; ++i) {
    if (i == words.size() || !starts_with_integer(words[i])) {
      reject(fmt::format("line {} calls for {} values with blanks between them, but the list ends "
                         "after {}, at {}",
                         count.line, count.value, i, quote(words[i - 1])),
             list);
    }
    values.push_back(to_integer(words[i], list));
  }
  warn_if_digits_are_grouped(count.value);
  return values;
}

/// In `10 000` the second word would pass for another value, but for its leading zero.
void DatScanner::warn_if_digits_are_grouped(std::size_t value_count) {
  const std::vector<std::string_view>& words = current_line().words;
  for (std::size_t i = 1; i <= value_count && i < words.size(); ++i) {
    if (words[i].size() == 3 && words[i].starts_with('0') &&
        std::ranges::all_of(words[i], is_digit)) {
      warn_of_misreading(
          fmt::format("{} and {} are read as two numbers; if they are one, remove the blank",
                      quote(words[i - 1]), quote(words[i])));
    }
  }
}

void DatScanner::advance(const Field& field) {
  if (consumed_ >= lines_.size()) reject_early_end(field);
  ++consumed_;
}

void DatScanner::warn(std::string_view text) {
  warnings_.push_back(at_line(file_name_, current_line().number, text));
}

void DatScanner::warn_of_misreading(std::string_view text) {
  warn(text);
  if (first_misreading_.empty()) first_misreading_ = warnings_.back();
}

void DatScanner::reject(std::string_view cause, const Field& expected) const {
  throw InputError(at_line(file_name_, current_line().number,
                           fmt::format("{}; expected {}", cause, describe(expected))));
}

void DatScanner::reject_early_end(const Field& first_missing) const {
  std::string text =
      fmt::format("the file ends after {} of its {} lines; expected ", lines_.size(), dat_lines);
  text += consumed_ + 1 == dat_lines ? describe(first_missing)
                                     : fmt::format("the lines from '{}' down to '{}'",
                                                   first_missing.label, field::alignment.label);
  text += dialect_note(lines_.size());
  throw InputError(at_line(file_name_, lines_.empty() ? 1 : lines_.back().number + 1, text));
}

}  // namespace yoke::hpl
