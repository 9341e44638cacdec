#include "suite/s3d/yaml/entry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "yoke/error.hpp"

namespace yoke::suite::s3d {

Entry Entry::parse(const std::string& text, std::string_view file) {
  try {
    return {YAML::Load(text), file, 0};
  } catch (const YAML::Exception& error) {
    Entry({}, file, std::max(error.mark.line, 0))
        .reject("this is not valid YAML: " + printable(error.msg));
  }
}

void Entry::reject(std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}", file_, line_ + 1, cause));
}

std::string Entry::text() const {
  if (!is_text()) reject("expected a single value");
  return node_.Scalar();
}

double Entry::number() const {
  const std::optional<double> value = parse_real(text());
  if (!value) reject(why_not_real(text()));
  return *value;
}

bool Entry::flag() const {
  bool value = false;
  if (!YAML::convert<bool>::decode(node_, value)) reject("expected true or false");
  return value;
}

std::vector<Entry> Entry::items() const {
  if (!is_list()) reject("expected a list");
  std::vector<Entry> all;
  for (const YAML::Node& item : node_) all.push_back({item, file_, item.Mark().line});
  return all;
}

std::vector<std::pair<std::string, Entry>> Entry::fields() const {
  if (!node_.IsMap()) reject("expected 'key: value' pairs, as in Cantera's YAML format");
  std::vector<std::pair<std::string, Entry>> all;
  std::set<std::string> seen;
  for (const auto& field : node_) {
    const Entry key(field.first, file_, field.first.Mark().line);
    if (!seen.insert(key.text()).second) key.reject(quote(key.text()) + " is given twice");
    all.emplace_back(key.text(), Entry(field.second, file_, key.line_));
  }
  return all;
}

std::optional<Entry> Entry::find(std::string_view key) const {
  for (const auto& [name, value] : fields()) {
    if (name == key) return value;
  }
  return std::nullopt;
}

Entry Entry::at(std::string_view key) const {
  const std::optional<Entry> value = find(key);
  if (!value) reject(quote(key) + " is missing");
  return *value;
}

void Entry::allow_only(const std::vector<std::string_view>& keys) const {
  for (const auto& [name, value] : fields()) {
    if (std::ranges::count(keys, name) == 0) value.reject(quote(name) + " is not supported here");
  }
}

}  // namespace yoke::suite::s3d
