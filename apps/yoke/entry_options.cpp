#include "entry_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "io/formats/entry_values.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

/// Whether an option that must be `first` or `second` is `first`, if it was given.
std::optional<bool> is_first_choice(std::string_view option,
                                    const std::optional<std::string>& given, std::string_view first,
                                    std::string_view second) {
  if (!given) return std::nullopt;
  if (given == first || given == second) return given == first;
  throw InputError(
      fmt::format("{} is {}; it must be {} or {}", option, quote(*given), first, second));
}

}  // namespace

std::vector<Index> parse_list(std::string_view option, const std::optional<std::string>& given,
                              char separator, std::string_view example) {
  if (!given) return {};
  std::vector<Index> numbers = io::parse_indices(lower_case(*given), separator);
  if (!numbers.empty()) return numbers;
  throw InputError(fmt::format("{} is {}; it must be like {}", option, quote(*given), example));
}

void EntryOptions::declare(Options& options) {
  options.text(
      "--base", "0|1", base_,
      "What a .tns counts from, or a list for its modes (default: 0 if each mode has a 0)");
  options.text("--shape", "AxBxC", shape_,
               "The shape of a .tns (default: its header's, or its greatest coordinates)");
  options.text("--size-line", "yes|no", size_line_,
               "Whether the first line of a .tns or .tri is its shape and its count of entries");
  options.text("--fortran-scaling", "yes|no", fortran_scaling_,
               "Whether a Boeing file's format moves the point of a value such as 15");
  options.text("--pattern", "ones|laplacian", pattern_, "The values for a file that has none");
}

io::EntryHints EntryOptions::hints() const {
  io::EntryHints hints{
      .bases = parse_list("--base", base_, ',', "0, 1 or 1,1,0"),
      .shape = parse_list("--shape", shape_, 'x', "100x80x60"),
      .has_size_line = is_first_choice("--size-line", size_line_, "yes", "no"),
      .fortran_scaling = is_first_choice("--fortran-scaling", fortran_scaling_, "yes", "no")};
  if (base_ && std::ranges::max(hints.bases) > 1) {
    throw InputError(fmt::format("--base is {}; a mode counts from 0 or 1", quote(*base_)));
  }
  if (const auto are_ones = is_first_choice("--pattern", pattern_, "ones", "laplacian")) {
    hints.pattern = *are_ones ? io::PatternValues::ones : io::PatternValues::laplacian;
  }
  return hints;
}

}  // namespace yoke::cli
