#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hpl/dat_fields.hpp"
#include "io/lines.hpp"

namespace yoke::hpl {

/// Whether netlib would find an integer at the start of `word`.
bool starts_with_integer(std::string_view word);

/// "FILE, line N: text", the form of every message about an HPL.dat.
std::string at_line(std::string_view file_name, std::int64_t line, std::string_view text);

/// How long a list is, and the line that says so.
struct Count {
  std::size_t value = 0;
  std::int64_t line = 0;
};

/// Takes values from the lines that follow an HPL.dat's title. As in netlib, a word's value is the
/// number that it starts with, and whatever follows the needed words is ignored.
/// Each read_ function consumes one line, or throws InputError.
class DatScanner {
 public:
  /// `lines` includes the title. It and `file_name` must outlive the scanner.
  DatScanner(std::span<const io::Line> lines, std::string_view file_name)
      : lines_(lines), file_name_(file_name) {}

  /// The line's first word, or nothing if it is blank.
  std::string_view read_word(const Field& field);
  double read_real(const Field& field);
  int read_integer(const Field& field);
  Count read_count(const Field& list);
  std::vector<int> read_integers(const Field& list, Count count);

  /// The value of a word on the current line, which is the one last consumed.
  int to_integer(std::string_view word, const Field& field);
  void warn(std::string_view text);
  /// Warns of a reading that is probably not what the file means.
  void warn_of_misreading(std::string_view text);
  [[noreturn]] void reject(std::string_view cause, const Field& expected) const;

  [[nodiscard]] const io::Line& current_line() const { return lines_[consumed_ - 1]; }
  [[nodiscard]] std::size_t lines_consumed() const { return consumed_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  [[nodiscard]] const std::string& first_misreading() const { return first_misreading_; }

 private:
  void advance(const Field& field);
  [[noreturn]] void reject_early_end(const Field& first_missing) const;
  void warn_if_digits_are_grouped(std::size_t value_count);

  template <class Number>
  Number to_number(std::string_view word, const Field& field);

  std::span<const io::Line> lines_;
  std::string_view file_name_;
  std::size_t consumed_ = dat_title_lines;
  std::vector<std::string> warnings_;
  std::string first_misreading_;
};

}  // namespace yoke::hpl
