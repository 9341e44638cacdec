#include "suite/s3d/yaml/species.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"

namespace yoke::suite::s3d {
namespace {

using Weights = std::map<std::string, double>;

/// IUPAC's conventional values, and any that the file defines.
Weights atomic_weights(const Entry& root) {
  Weights weights{{"H", 1.008},   {"D", 2.0141017781}, {"He", 4.002602},    {"C", 12.011},
                  {"N", 14.007},  {"O", 15.999},       {"F", 18.998403163}, {"Ne", 20.1797},
                  {"Si", 28.085}, {"P", 30.973761998}, {"S", 32.06},        {"Cl", 35.45},
                  {"Ar", 39.95},  {"Br", 79.904},      {"Kr", 83.798},      {"I", 126.90447},
                  {"Xe", 131.293}};
  if (const std::optional<Entry> elements = root.find("elements")) {
    for (const Entry& element : elements->items()) {
      weights[element.at("symbol").text()] = element.at("atomic-weight").number();
    }
  }
  return weights;
}

double read_weight(const Entry& composition, const Weights& weights) {
  double weight = 0;
  for (const auto& [element, count] : composition.fields()) {
    if (!weights.contains(element)) {
      count.reject(fmt::format("the weight of {} is not known: give it in an 'elements' section",
                               quote(element)));
    }
    weight += count.number() * weights.at(element);
  }
  if (!(weight > 1e-6 && weight < 1e6)) composition.reject("this gives no sensible weight");
  return weight;
}

Polynomial read_polynomial(const Entry& entry) {
  const std::vector<Entry> items = entry.items();
  Polynomial polynomial;
  if (items.size() != polynomial.size()) entry.reject("a NASA7 polynomial has seven coefficients");
  std::ranges::transform(items, polynomial.begin(), &Entry::number);
  return polynomial;
}

Species read_one(const Entry& entry, const Weights& weights) {
  const Entry thermo = entry.at("thermo");
  if (const Entry model = thermo.at("model"); model.text() != "NASA7") {
    model.reject(fmt::format("the model {} is not supported, only NASA7", quote(model.text())));
  }
  thermo.allow_only({"model", "temperature-ranges", "data", "note"});
  const std::vector<Entry> bounds = thermo.at("temperature-ranges").items();
  const std::vector<Entry> data = thermo.at("data").items();
  if (data.empty() || data.size() > 2 || bounds.size() != data.size() + 1) {
    thermo.reject("expected two temperatures and one polynomial, or three and two");
  }
  for (std::size_t k = 1; k < bounds.size(); ++k) {
    if (bounds[k].number() < bounds[k - 1].number()) bounds[k].reject("temperatures must rise");
  }
  return {entry.at("name").text(), read_weight(entry.at("composition"), weights),
          bounds[1].number(), read_polynomial(data.front()), read_polynomial(data.back())};
}

}  // namespace

std::vector<Species> read_species(const Entry& root, const Entry& phase) {
  const std::optional<Entry> listed = phase.find("species");
  const bool takes_all = !listed || (listed->is_text() && listed->text() == "all");
  for (const Entry& name : takes_all ? std::vector<Entry>() : listed->items()) {
    if (!name.is_text()) name.reject("species from other sections or files are not supported");
  }

  std::map<std::string, Entry> defined;
  std::vector<Entry> all_names;
  for (const Entry& entry : root.at("species").items()) {
    const Entry& name = all_names.emplace_back(entry.at("name"));
    if (!defined.emplace(name.text(), entry).second) {
      name.reject(quote(name.text()) + " is defined twice");
    }
  }
  const std::vector<Entry> names = takes_all ? all_names : listed->items();
  if (names.empty() || names.size() > max_species) {
    phase.reject(fmt::format("it has {} species, but from 1 to {} are supported", names.size(),
                             max_species));
  }

  const Weights weights = atomic_weights(root);
  std::vector<Species> species;
  for (const Entry& name : names) {
    const auto definition = defined.extract(name.text());
    if (!definition) name.reject(quote(name.text()) + " is not defined, or is listed twice");
    species.push_back(read_one(definition.mapped(), weights));
  }
  return species;
}

}  // namespace yoke::suite::s3d
