#include "suite/s3d/yaml/reactions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/text.hpp"
#include "suite/s3d/equation.hpp"
#include "suite/s3d/yaml/rates.hpp"
#include "yoke/error.hpp"

namespace yoke::suite::s3d {
namespace {

bool has_flag(const Entry& entry, std::string_view key) {
  const std::optional<Entry> flag = entry.find(key);
  return flag && flag->flag();
}

Equation read_equation(const Entry& entry) {
  const std::string text = entry.text();
  try {
    return parse_equation(text);
  } catch (const InputError& error) {
    entry.reject(fmt::format("in the equation {}, {}", quote(text), error.what()));
  }
}

/// The equation decides the kind. A type may only agree with it.
void check_type(const Entry& type, Kind kind) {
  const std::string name = type.text();
  const bool is_falloff = name == "falloff" || name == "Troe" || name == "Lindemann";
  if (!is_falloff && name != "elementary" && name != "Arrhenius" && name != "three-body") {
    type.reject(fmt::format(
        "reactions of type {} are not supported, only elementary, three-body and falloff",
        quote(name)));
  }
  if (is_falloff != (kind == Kind::falloff)) type.reject("the type does not suit the equation");
}

void check_keys(const Entry& entry, const Equation& equation) {
  if (const std::optional<Entry> type = entry.find("type")) check_type(*type, equation.kind);
  std::vector<std::string_view> keys{"equation", "type", "duplicate", "negative-A",
                                     "units",    "note", "id"};
  if (equation.kind == Kind::falloff) {
    keys.insert(keys.end(), {"low-P-rate-constant", "high-P-rate-constant", "Troe"});
  } else {
    keys.emplace_back("rate-constant");
  }
  if (equation.third_body == "M") keys.insert(keys.end(), {"efficiencies", "default-efficiency"});
  entry.allow_only(keys);
}

double read_efficiency(const Entry& entry) {
  if (entry.number() < 0) entry.reject("an efficiency cannot be negative");
  return entry.number();
}

class ReactionReader {
 public:
  ReactionReader(const Entry& root, const Entry& phase, const std::vector<Species>& species)
      : species_(species),
        units_(DefaultUnits().within(root)),
        skips_third_bodies_(has_flag(phase, "skip-undeclared-third-bodies")) {
    for (const Species& each : species) numbers_.emplace(each.name, numbers_.size());
  }

  /// With `only_declared`, it skips reactions that involve a species that the phase lacks.
  void add_section(const Entry& section, bool only_declared) {
    for (const Entry& entry : section.items()) {
      const Equation equation = read_equation(entry.at("equation"));
      if (const std::optional<std::string> stranger = undeclared_in(equation)) {
        if (only_declared) continue;
        entry.reject(quote(*stranger) + " is not a species of the phase");
      }
      if (reactions_.size() == max_reactions) {
        entry.reject(fmt::format("at most {} reactions are supported", max_reactions));
      }
      check_keys(entry, equation);
      Reaction reaction{equation.kind, equation.is_reversible, numbers_of(equation.reactants),
                        numbers_of(equation.products)};
      check_balance(entry, reaction);
      read_rates(entry, reaction);
      if (reaction.kind != Kind::elementary) {
        reaction.efficiencies = read_efficiencies(entry, equation.third_body, only_declared);
      }
      reactions_.push_back(std::move(reaction));
    }
  }

  [[nodiscard]] const std::vector<Reaction>& reactions() const { return reactions_; }

 private:
  [[nodiscard]] std::optional<std::string> undeclared_in(const Equation& equation) const {
    std::vector<std::string> names = equation.reactants;
    names.insert(names.end(), equation.products.begin(), equation.products.end());
    if (equation.kind == Kind::falloff && equation.third_body != "M") {
      names.push_back(equation.third_body);
    }
    for (const std::string& name : names) {
      if (!numbers_.contains(name)) return name;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::vector<int> numbers_of(const std::vector<std::string>& names) const {
    std::vector<int> numbers(names.size());
    std::ranges::transform(names, numbers.begin(), [&](auto& name) { return numbers_.at(name); });
    return numbers;
  }

  void check_balance(const Entry& entry, const Reaction& reaction) const {
    double gain = 0;
    for (const int k : reaction.products) gain += species_[k].weight;
    for (const int k : reaction.reactants) gain -= species_[k].weight;
    if (std::abs(gain) > 1e-4) entry.reject("the equation is not balanced");
  }

  void read_rates(const Entry& entry, Reaction& reaction) const {
    const DefaultUnits units = units_.within(entry);
    const auto order = static_cast<int>(reaction.reactants.size());
    if (reaction.kind != Kind::falloff) {
      const Entry rate = entry.at("rate-constant");
      reaction.rate = units.read_rate(rate, reaction.kind == Kind::three_body ? order + 1 : order);
      if (reaction.rate.a < 0 && !has_flag(entry, "negative-A")) {
        rate.reject("a negative A needs 'negative-A: true'");
      }
      return;
    }
    reaction.rate = units.read_rate(entry.at("high-P-rate-constant"), order);
    reaction.low_pressure = units.read_rate(entry.at("low-P-rate-constant"), order + 1);
    if (reaction.rate.a <= 0 || reaction.low_pressure.a <= 0) {
      entry.reject("a falloff reaction is supported only with A above 0 in both limits");
    }
    if (const std::optional<Entry> troe = entry.find("Troe")) reaction.troe = read_troe(*troe);
  }

  [[nodiscard]] std::vector<double> read_efficiencies(const Entry& entry,
                                                      const std::string& third_body,
                                                      bool only_declared) const {
    std::vector<double> efficiencies(species_.size());
    if (third_body != "M") {
      efficiencies[numbers_.at(third_body)] = 1;
      return efficiencies;
    }
    const std::optional<Entry> usual = entry.find("default-efficiency");
    std::ranges::fill(efficiencies, usual ? read_efficiency(*usual) : 1);
    const std::optional<Entry> special = entry.find("efficiencies");
    if (!special) return efficiencies;
    for (const auto& [name, value] : special->fields()) {
      if (numbers_.contains(name)) {
        efficiencies[numbers_.at(name)] = read_efficiency(value);
      } else if (!skips_third_bodies_ && !only_declared) {
        value.reject(quote(name) + " is not a species of the phase");
      }
    }
    return efficiencies;
  }

  const std::vector<Species>& species_;
  std::map<std::string, int> numbers_;
  DefaultUnits units_;
  bool skips_third_bodies_;
  std::vector<Reaction> reactions_;
};

}  // namespace

std::vector<Reaction> read_reactions(const Entry& root, const Entry& phase,
                                     const std::vector<Species>& species) {
  ReactionReader reader(root, phase, species);
  const std::optional<Entry> choice = phase.find("reactions");
  if (choice && choice->is_list()) {
    for (const Entry& name : choice->items()) {
      const std::optional<Entry> section = name.is_text() ? root.find(name.text()) : std::nullopt;
      if (!section) name.reject("only the names of this file's sections are supported here");
      reader.add_section(*section, false);
    }
  } else if (const std::string rule = choice ? choice->text() : "all"; rule != "none") {
    if (rule != "all" && rule != "declared-species") {
      choice->reject("expected all, declared-species, or a list of sections");
    }
    reader.add_section(root.at("reactions"), rule == "declared-species");
  }
  if (reader.reactions().empty()) phase.reject("the first phase has no reactions");
  return reader.reactions();
}

}  // namespace yoke::suite::s3d
