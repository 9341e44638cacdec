#include "table_flags.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

/// The character that is given by its name or as itself; 0 if none is given.
char character_named(const char* flag, const std::optional<std::string>& given,
                     std::initializer_list<std::pair<std::string_view, char>> choices) {
  if (!given) return 0;
  std::vector<std::string_view> names;
  for (const auto& [name, character] : choices) {
    if (lower_case(*given) == name || *given == std::string(1, character)) return character;
    names.push_back(name);
  }
  throw InputError(
      fmt::format("{} is {}; it must be one of {}", flag, quote(*given), fmt::join(names, ", ")));
}

}  // namespace

void TableFlags::declare(Options& options) {
  options.text("--delimiter", "NAME", delimiter_,
               "Between a table's cells: comma, semicolon, tab, bar or blanks (default: as found)");
  options.text("--decimal", "NAME", decimal_mark_,
               "A table's decimal mark: point or comma (default: as found)");
  options.integer(
      "--skip-rows", 0, 1'000'000'000, [this](Index lines) { skip_rows_ = lines; },
      "Leave out this many lines at the top of a table");
}

io::TableOptions TableFlags::options() const {
  return {
      .delimiter = character_named("--delimiter", delimiter_,
                                   {{"comma", ','},
                                    {"semicolon", ';'},
                                    {"tab", '\t'},
                                    {"bar", '|'},
                                    {"blanks", io::blanks_delimiter}}),
      .decimal_mark = character_named("--decimal", decimal_mark_, {{"point", '.'}, {"comma", ','}}),
      .skip_rows = skip_rows_};
}

}  // namespace yoke::cli
