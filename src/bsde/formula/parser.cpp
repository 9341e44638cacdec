// comparison = sum [("<" | "<=" | ">" | ">=" | "==") sum]
// sum        = product {("+" | "-") product}
// product    = signed {("*" | "/") signed}
// signed     = ("+" | "-") signed | indexed ["^" signed]
// indexed    = atom ["[" number "]"]
// atom       = number | name ["(" arguments ")"] | "(" comparison ")" | "[" numbers "]"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "bsde/formula/builder.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

using Kind = Formula::Kind;

constexpr int max_nesting = 100;
constexpr int max_terms = 2000;

const std::map<std::string_view, Op> unary_functions = {
    {"abs", Op::abs},   {"sign", Op::sign}, {"floor", Op::floor}, {"sqrt", Op::sqrt},
    {"exp", Op::exp},   {"log", Op::log},   {"ln", Op::log},      {"sin", Op::sin},
    {"cos", Op::cos},   {"tan", Op::tan},   {"atan", Op::atan},   {"sinh", Op::sinh},
    {"cosh", Op::cosh}, {"tanh", Op::tanh}, {"erf", Op::erf}};

/// The other functions, by their number of arguments; 0 stands for any.
const std::map<std::string_view, std::size_t> arities = {
    {"sum", 1}, {"prod", 1}, {"mean", 1},  {"geomean", 1}, {"norm", 1}, {"dot", 2},
    {"pow", 2}, {"if", 3},   {"clamp", 3}, {"min", 0},     {"max", 0}};

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

/// Each rule returns the index of its node in the formula.
class Parser {
 public:
  Parser(std::string_view text, const Scope& scope)
      : text_(text), rest_(text), scope_(scope), builder_(scope.dimension) {}

  Formula parse() {
    const int root = comparison();
    if (skip_blanks(); !rest_.empty()) fail("an operator is expected");
    if (builder_[root].is_vector && !scope_.is_coefficient) {
      fail_at(text_, "the result is a vector; reduce it with sum, mean, min or max");
    }
    return builder_.finish({root});
  }

 private:
  int comparison() {
    const int left = sum();
    if (take("<=")) return apply(Op::at_most, left, sum());
    if (take("<")) return apply(Op::less, left, sum());
    if (take(">=")) return apply(Op::at_most, sum(), left);
    if (take(">")) return apply(Op::less, sum(), left);
    return take("==") ? apply(Op::equal, left, sum()) : left;
  }

  int sum() {
    int left = product();
    for (bool adds = false; (adds = take("+")) || take("-");) {
      left = apply(adds ? Op::add : Op::subtract, left, product());
    }
    return left;
  }

  int product() {
    int left = signed_power();
    for (bool times = false; (times = take("*")) || take("/");) {
      left = apply(times ? Op::multiply : Op::divide, left, signed_power());
    }
    return left;
  }

  int signed_power() {
    if (++nesting_ > max_nesting) fail(fmt::format("it is nested over {} deep", max_nesting));
    int result = 0;
    if (take("-")) {
      result = apply(Op::negate, signed_power());
    } else if (take("+")) {
      result = signed_power();
    } else {
      result = indexed();
      if (take("^") || take("**")) result = power(result, signed_power());
    }
    --nesting_;
    return result;
  }

  int indexed() {
    const int vector = atom();
    if (!take("[")) return vector;
    const std::string_view start = rest_;
    const double index = number();
    if (index != std::floor(index) || index < 0 || index >= scope_.dimension) {
      fail_at(start, fmt::format("an index must be from 0 to {}", scope_.dimension - 1));
    }
    expect("]");
    return counted(builder_.component(vector, static_cast<int>(index)));
  }

  int atom() {
    if (take("(")) {
      const int inner = comparison();
      expect(")");
      return inner;
    }
    const std::string_view start = rest_;
    if (take("[")) {
      std::vector<double> values{number()};
      while (take(",")) values.push_back(number());
      expect("]");
      if (std::ssize(values) == scope_.dimension) return counted(builder_.list(std::move(values)));
      fail_at(start, fmt::format("the list must have {} numbers", scope_.dimension));
    }
    if (rest_.empty() || !is_letter(rest_.front())) return constant(number());
    while (!rest_.empty() && (is_letter(rest_.front()) || is_digit(rest_.front()))) {
      rest_.remove_prefix(1);
    }
    const std::string_view name = start.substr(0, start.size() - rest_.size());
    return take("(") ? call(name) : variable(name);
  }

  double number() {
    skip_blanks();
    const std::string_view start = rest_;
    double value = 0;
    // Stop at Fortran's exponent letter, so that "2d-1" is not read as 0.2, and at any sign that is
    // an operator.
    const auto continues = [&](std::size_t k) {
      const char c = rest_[k];
      if (c == '+' || c == '-') return k == 0 || rest_[k - 1] == 'e' || rest_[k - 1] == 'E';
      return is_digit(c) || c == '.' || c == 'e' || c == 'E';
    };
    std::size_t offered = 0;
    while (offered < rest_.size() && continues(offered)) ++offered;
    std::string_view word = rest_.substr(0, offered);
    if (!scan_real(word, value)) fail_at(start, "a value is expected");
    rest_.remove_prefix(offered - word.size());
    if (!std::isfinite(value)) fail_at(start, "the number is too large");
    return value;
  }

  int variable(std::string_view name) {
    if (name == "t") return counted(builder_.variable(Kind::t));
    if (name == "x") return counted(builder_.variable(Kind::x));
    if (name == "y" && scope_.has_solution) return counted(builder_.variable(Kind::y));
    if (name == "z" && scope_.has_solution) return counted(builder_.variable(Kind::z));
    if (name == "T") return constant(scope_.horizon);
    if (name == "d") return constant(scope_.dimension);
    if (name == "pi") return constant(std::numbers::pi);
    if (name == "e") return constant(std::numbers::e);
    fail_at(name, fmt::format("{} is not known here; there are t, x, {}T, d, pi and e", quote(name),
                              scope_.has_solution ? "y, z, " : ""));
  }

  int call(std::string_view name) {
    const bool is_unary = unary_functions.contains(name);
    if (!is_unary && !arities.contains(name)) fail_at(name, quote(name) + " is not a function");
    std::vector<int> given{comparison()};
    while (take(",")) given.push_back(comparison());
    expect(")");
    const std::size_t arity = is_unary ? 1 : arities.at(name);
    if (arity != 0 && given.size() != arity) {
      fail_at(name, fmt::format("{} takes {} argument{}", name, arity, arity == 1 ? "" : "s"));
    }
    if (name == "sqrt") given[0] = base_of_root(given[0]);
    return is_unary ? apply(unary_functions.at(name), given[0]) : expand(name, given);
  }

  /// The functions that are defined in terms of others.
  int expand(std::string_view name, const std::vector<int>& given) {
    int a = given[0];
    if (name == "sum") return reduce(Op::add, a);
    if (name == "prod") return reduce(Op::multiply, a);
    if (name == "mean") return mean(a);
    if (name == "geomean") return apply(Op::exp, mean(apply(Op::log, a)));
    if (name == "norm") return apply(Op::sqrt, reduce(Op::add, apply(Op::multiply, a, a)));
    if (name == "dot") return reduce(Op::add, apply(Op::multiply, a, given[1]));
    if (name == "pow") return power(a, given[1]);
    if (name == "if") return apply(Op::choose, a, given[1], given[2]);
    if (name == "clamp") return apply(Op::min, apply(Op::max, a, given[1]), given[2]);
    const Op op = name == "min" ? Op::min : Op::max;
    if (given.size() == 1) return reduce(op, a);
    for (std::size_t k = 1; k < given.size(); ++k) a = apply(op, a, given[k]);
    return a;
  }

  int mean(int vector) {
    if (!builder_[vector].is_vector) return vector;
    const int total = reduce(Op::add, vector);
    return apply(Op::divide, total, constant(scope_.dimension));
  }

  /// Squares and cubes are common, and `pow` is slow.
  int power(int base, int exponent) {
    const Formula::Node& node = builder_[exponent];
    const double known = node.kind == Kind::constant ? node.values.front() : 0;
    if (known != std::floor(known)) return apply(Op::power, base_of_root(base), exponent);
    if (known != 2 && known != 3) return apply(Op::power, base, exponent);
    const int square = apply(Op::multiply, base, base);
    return known == 2 ? square : apply(Op::multiply, square, base);
  }

  int base_of_root(int base) {
    return scope_.is_coefficient ? apply(Op::max, base, constant(0)) : base;
  }

  int constant(double value) { return counted(builder_.constant(value)); }
  int apply(Op op, int a, int b = -1, int c = -1) { return counted(builder_.apply(op, a, b, c)); }
  int reduce(Op op, int vector) { return counted(builder_.reduce(op, vector)); }

  int counted(int node) {
    if (++terms_ > max_terms) fail(fmt::format("it has over {} terms", max_terms));
    return node;
  }

  void skip_blanks() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool take(std::string_view token) {
    skip_blanks();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail(fmt::format("'{}' is expected", token));
  }

  [[noreturn]] void fail(std::string_view cause) const { fail_at(rest_, cause); }

  /// `place` is a part of the text.
  [[noreturn]] void fail_at(std::string_view place, std::string_view cause) const {
    constexpr std::size_t shown = 40;
    const std::size_t at = place.data() - text_.data();
    const std::size_t first = at - std::min(at, shown);
    const std::string before = printable(text_.substr(first, at - first));
    throw InputError(fmt::format("{}, character {}: {}\n  {}{}\n  {:>{}}", scope_.name, at + 1,
                                 cause, before, printable(text_.substr(at, shown)), '^',
                                 before.size() + 1));
  }

  std::string_view text_;
  std::string_view rest_;
  const Scope& scope_;
  Builder builder_;
  int terms_ = 0;
  int nesting_ = 0;
};

}  // namespace

bool Formula::uses(Kind kind) const {
  return std::ranges::count(nodes, kind, &Node::kind) > 0;
}

Formula parse_formula(std::string_view text, const Scope& scope) {
  return Parser(text, scope).parse();
}

}  // namespace yoke::bsde
