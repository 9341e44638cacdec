#include "suite/s3d/reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "io/text_file.hpp"
#include "yoke/error.hpp"

#ifdef YOKE_HAS_YAML
#include "suite/s3d/yaml/reactions.hpp"
#include "suite/s3d/yaml/species.hpp"
#endif

namespace yoke::suite::s3d {

#ifdef YOKE_HAS_YAML

namespace {

void require_model(const Entry& model, const std::vector<std::string_view>& supported) {
  if (std::ranges::count(supported, model.text()) > 0) return;
  model.reject(fmt::format("the first phase's model {} is not supported, only {}",
                           quote(model.text()), supported.front()));
}

/// One word, since tables of results are split at spaces.
std::string name_for(const std::filesystem::path& file) {
  std::string name = printable(file.filename().string());
  std::ranges::replace(name, ' ', '_');
  return name;
}

}  // namespace

bool can_read_mechanisms() {
  return true;
}

Mechanism parse_mechanism(const std::string& text, const std::filesystem::path& file) {
  const Entry root = Entry::parse(text, file.native());
  const std::vector<Entry> phases = root.at("phases").items();
  if (phases.empty()) root.at("phases").reject("there is no phase");
  const Entry& phase = phases.front();
  require_model(phase.at("thermo"), {"ideal-gas"});
  require_model(phase.at("kinetics"), {"gas", "bulk"});
  Mechanism mechanism{name_for(file), read_species(root, phase)};
  mechanism.reactions = read_reactions(root, phase, mechanism.species);
  return mechanism;
}

#else

bool can_read_mechanisms() {
  return false;
}

Mechanism parse_mechanism(const std::string& /*text*/, const std::filesystem::path& file) {
  throw ResourceError(fmt::format(
      "cannot read {}: yoke was built without yaml-cpp; install it (libyaml-cpp-dev) and rebuild",
      file.string()));
}

#endif

Mechanism read_mechanism(const std::filesystem::path& file) {
  constexpr std::size_t max_bytes = 8 << 20;
  return parse_mechanism(io::read_ascii_text(file, max_bytes), file);
}

}  // namespace yoke::suite::s3d
