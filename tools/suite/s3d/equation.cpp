#include "suite/s3d/equation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <sstream>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "yoke/error.hpp"

namespace yoke::suite::s3d {
namespace {

using Words = std::span<const std::string>;

struct Side {
  Kind kind = Kind::elementary;
  std::string third_body;
  std::vector<std::string> molecules;
};

/// Splits only at spaces, since a species name may contain any symbol. "(+ M)" is one word.
std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  std::istringstream stream{std::string(text)};
  for (std::string word; stream >> word;) {
    if (words.empty() || words.back() != "(+") words.emplace_back();
    words.back() += word;
  }
  return words;
}

/// A name, after any coefficient.
void add_term(Side& side, Words term) {
  if (term.empty()) throw InputError("a species is missing");
  const std::optional<double> count = term.size() == 1 ? 1 : parse_real(term[0]);
  if (term.size() > 2 || !count) {
    throw InputError(fmt::format("' + ' is missing near {}", quote(term[1])));
  }
  if (*count < 1 || *count != std::round(*count)) {
    throw InputError("only whole, positive coefficients are supported");
  }
  if (term.back() == "M") {
    if (*count > 1 || side.kind != Kind::elementary) throw InputError("it has two third bodies");
    side.kind = Kind::three_body;
    side.third_body = term.back();
    return;
  }
  if (*count + static_cast<double>(side.molecules.size()) > max_molecules) {
    throw InputError(fmt::format("a side may have at most {} molecules", max_molecules));
  }
  side.molecules.insert(side.molecules.end(), static_cast<std::size_t>(*count), term.back());
}

Side parse_side(Words words) {
  Side side;
  if (!words.empty() && words.back().starts_with("(+") && words.back().ends_with(')')) {
    side = {Kind::falloff, words.back().substr(2, words.back().size() - 3)};
    words = words.first(words.size() - 1);
  }
  for (auto start = words.begin();;) {
    const auto plus = std::find(start, words.end(), "+");
    add_term(side, {start, plus});
    if (plus == words.end()) break;
    start = plus + 1;
  }
  if (side.molecules.empty()) throw InputError("a species is missing");
  return side;
}

}  // namespace

Equation parse_equation(std::string_view text) {
  const std::vector<std::string> words = words_of(text);
  const auto is_arrow = [](const std::string& word) {
    return word == "<=>" || word == "=" || word == "=>";
  };
  if (std::ranges::count_if(words, is_arrow) != 1) {
    throw InputError("it needs one of <=>, = and =>, with a space on each side");
  }
  const auto arrow = std::ranges::find_if(words, is_arrow);
  const Side left = parse_side({words.begin(), arrow});
  const Side right = parse_side({arrow + 1, words.end()});
  if (left.kind != right.kind || left.third_body != right.third_body) {
    throw InputError("the two sides differ in their third body");
  }
  return {left.kind, *arrow != "=>", left.molecules, right.molecules, left.third_body};
}

}  // namespace yoke::suite::s3d
