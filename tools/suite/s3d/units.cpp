#include "suite/s3d/units.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "core/numbers.hpp"
#include "suite/s3d/mechanism.hpp"

namespace yoke::suite::s3d {
namespace {

constexpr double avogadro = 6.02214076e23;

std::optional<Unit> named(std::string_view name) {
  constexpr std::pair<std::string_view, Unit> units[] = {
      {"1", {}},
      {"m", {100, {.length = 1}}},
      {"dm", {10, {.length = 1}}},
      {"cm", {1, {.length = 1}}},
      {"mm", {0.1, {.length = 1}}},
      {"L", {1000, {.length = 3}}},
      {"kmol", {1000, {.quantity = 1}}},
      {"mol", {1, {.quantity = 1}}},
      {"gmol", {1, {.quantity = 1}}},
      {"molec", {1 / avogadro, {.quantity = 1}}},
      {"min", {60, {.time = 1}}},
      {"s", {1, {.time = 1}}},
      {"ms", {1e-3, {.time = 1}}},
      {"us", {1e-6, {.time = 1}}},
      {"kJ", {1e10, {.energy = 1}}},
      {"J", {1e7, {.energy = 1}}},
      {"kcal", {4.184e10, {.energy = 1}}},
      {"cal", {4.184e7, {.energy = 1}}},
      {"erg", {1, {.energy = 1}}},
      {"eV", {1.602176634e-12, {.energy = 1}}},
      {"K", {1, {.temperature = 1}}},
  };
  for (const auto& [known, unit] : units) {
    if (name == known) return unit;
  }
  return std::nullopt;
}

void multiply(Unit& product, const Unit& factor, int power) {
  product.size *= std::pow(factor.size, power);
  for (const auto part : {&Dimension::length, &Dimension::quantity, &Dimension::time,
                          &Dimension::energy, &Dimension::temperature}) {
    product.dimension.*part += power * factor.dimension.*part;
  }
}

}  // namespace

std::optional<Unit> parse_unit(std::string_view text) {
  constexpr int longest = 80;  // which keeps the powers small
  if (text.size() > longest) return std::nullopt;
  std::string terms = '*' + std::string(text);
  std::erase(terms, ' ');
  Unit product;
  for (std::string_view rest = terms; !rest.empty();) {
    const std::string_view term = rest.substr(1, rest.substr(1).find_first_of("*/"));
    const std::size_t caret = term.find('^');
    const std::optional<Unit> factor = named(term.substr(0, caret));
    const std::optional<double> power =
        caret == std::string_view::npos ? 1 : parse_real(term.substr(caret + 1));
    if (!factor || !power || *power != std::round(*power) || std::abs(*power) > 3 * max_molecules) {
      return std::nullopt;
    }
    multiply(product, *factor, static_cast<int>(rest[0] == '/' ? -*power : *power));
    rest.remove_prefix(1 + term.size());
  }
  return product;
}

std::optional<double> activation_kelvins(const Unit& unit) {
  if (unit.dimension == Dimension{.temperature = 1}) return unit.size;
  if (unit.dimension == Dimension{.quantity = -1, .energy = 1}) return unit.size / gas_constant;
  if (unit.dimension == Dimension{.energy = 1}) return unit.size * avogadro / gas_constant;
  return std::nullopt;
}

}  // namespace yoke::suite::s3d
