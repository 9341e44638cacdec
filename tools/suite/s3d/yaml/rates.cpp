#include "suite/s3d/yaml/rates.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "suite/s3d/units.hpp"

namespace yoke::suite::s3d {
namespace {

Unit unit_in(const Entry& entry, std::string_view text) {
  const std::optional<Unit> unit = parse_unit(text);
  if (!unit) entry.reject(fmt::format("the unit {} is not supported", quote(text)));
  return *unit;
}

double kelvins_of(const Entry& entry, const Unit& unit) {
  const std::optional<double> kelvins = activation_kelvins(unit);
  if (!kelvins) entry.reject("an activation energy needs a unit such as cal/mol, K or eV");
  return *kelvins;
}

/// "15.3", or "15.3 kcal/mol".
std::pair<double, std::optional<Unit>> read_quantity(const Entry& entry) {
  const std::string text = entry.text();
  const std::size_t space = text.find(' ');
  if (space == std::string::npos) return {entry.number(), std::nullopt};
  const std::optional<double> value = parse_real(text.substr(0, space));
  if (!value) entry.reject(why_not_real(text.substr(0, space)));
  return {*value, unit_in(entry, text.substr(space + 1))};
}

}  // namespace

DefaultUnits DefaultUnits::within(const Entry& entry) const {
  const std::optional<Entry> units = entry.find("units");
  if (!units) return *this;
  units->allow_only({"length", "quantity", "time", "energy", "temperature", "activation-energy",
                     "mass", "pressure", "current"});
  const auto size_of = [&](std::string_view key, const Dimension& dimension, double otherwise) {
    const std::optional<Entry> given = units->find(key);
    if (!given) return otherwise;
    const Unit unit = unit_in(*given, given->text());
    if (unit.dimension != dimension) {
      given->reject(fmt::format("{} is not a unit of {}", quote(given->text()), key));
    }
    return unit.size;
  };
  DefaultUnits changed = *this;
  changed.length_ = size_of("length", {.length = 1}, length_);
  changed.quantity_ = size_of("quantity", {.quantity = 1}, quantity_);
  changed.time_ = size_of("time", {.time = 1}, time_);
  changed.energy_ = size_of("energy", {.energy = 1}, energy_);
  if (size_of("temperature", {.temperature = 1}, 1) != 1)
    units->reject("temperatures must be in K");
  if (const std::optional<Entry> given = units->find("activation-energy")) {
    changed.activation_kelvins_ = kelvins_of(*given, unit_in(*given, given->text()));
  }
  return changed;
}

double DefaultUnits::read_factor(const Entry& entry, int order) const {
  const auto [value, unit] = read_quantity(entry);
  if (!unit) return value * std::pow(length_ * length_ * length_ / quantity_, order - 1) / time_;
  if (unit->dimension != Dimension{.length = 3 * (order - 1), .quantity = 1 - order, .time = -1}) {
    entry.reject(fmt::format("the unit of A does not suit a reaction of order {}", order));
  }
  return value * unit->size;
}

double DefaultUnits::read_activation(const Entry& entry) const {
  const auto [value, unit] = read_quantity(entry);
  return value * (unit ? kelvins_of(entry, *unit)
                       : activation_kelvins_.value_or(energy_ / quantity_ / gas_constant));
}

Arrhenius DefaultUnits::read_rate(const Entry& entry, int order) const {
  if (!entry.is_list()) entry.allow_only({"A", "b", "Ea"});
  const std::vector<Entry> parts =
      entry.is_list() ? entry.items() : std::vector{entry.at("A"), entry.at("b"), entry.at("Ea")};
  if (parts.size() != 3) entry.reject("expected A, b and Ea");
  const Arrhenius rate{read_factor(parts[0], order), parts[1].number(), read_activation(parts[2])};
  if (!std::isfinite(rate.a) || !std::isfinite(rate.activation)) {
    entry.reject("the rate constant is too large");
  }
  return rate;
}

Troe read_troe(const Entry& entry) {
  entry.allow_only({"A", "T3", "T1", "T2"});
  const std::optional<Entry> t2 = entry.find("T2");
  return {entry.at("A").number(), entry.at("T3").number(), entry.at("T1").number(),
          t2 ? t2->number() : 0};
}

}  // namespace yoke::suite::s3d
