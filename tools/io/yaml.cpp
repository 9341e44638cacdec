#include "io/yaml.hpp"

#include "yoke/error.hpp"

#ifdef YOKE_HAS_YAML

#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <vector>

#include "core/numbers.hpp"
#include "core/text.hpp"

namespace yoke::io {
namespace {

/// yaml-cpp may take some hundred bytes for each that it reads.
constexpr std::size_t max_yaml_bytes = 1 << 20;

class JsonWriter final : public YAML::EventHandler {
 public:
  std::string take() { return std::move(json_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (!json_.empty()) throw YAML::Exception(mark, "a second document starts here");
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(mark, anchor, expects_key() ? "\"null\"" : "null");
  }

  /// The tag "?" is that of a scalar without quotes.
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const bool may_be_number =
        tag == "?" && !expects_key() && value.find_first_of("dD") == std::string::npos;
    const std::optional<double> number = may_be_number ? parse_real(value) : std::nullopt;
    const nlohmann::json json = number ? nlohmann::json(*number) : nlohmann::json(value);
    add(mark, anchor, json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw YAML::Exception(mark, "an alias is inside its own anchor");
    const auto [begin, size] = found->second;
    aliased_bytes_ += size;
    if (aliased_bytes_ > max_yaml_bytes) {
      throw YAML::Exception(mark, "its aliases stand for more than the limit of 1 MiB");
    }
    add(mark, YAML::NullAnchor, json_.substr(begin, size));
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor, false);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor, true);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Collection {
    bool is_map;
    YAML::anchor_t anchor;
    std::size_t begin;
    Index nodes = 0;  ///< of which a map has two for each entry
  };

  [[nodiscard]] bool expects_key() const {
    return !open_.empty() && open_.back().is_map && open_.back().nodes % 2 == 0;
  }

  void add(const YAML::Mark& mark, YAML::anchor_t anchor, std::string_view text) {
    const bool is_key = expects_key();
    if (is_key && !text.starts_with('"')) throw YAML::Exception(mark, "a key must be a name");
    if (!open_.empty() && open_.back().nodes++ > 0) {
      json_ += open_.back().is_map && !is_key ? ':' : ',';
    }
    if (anchor != YAML::NullAnchor) anchors_[anchor] = {json_.size(), text.size()};
    json_ += text;
  }

  void open(const YAML::Mark& mark, YAML::anchor_t anchor, bool is_map) {
    add(mark, YAML::NullAnchor, is_map ? "{" : "[");
    open_.push_back({is_map, anchor, json_.size() - 1});
  }

  void close() {
    const Collection& closed = open_.back();
    json_ += closed.is_map ? '}' : ']';
    anchors_[closed.anchor] = {closed.begin, json_.size() - closed.begin};
    open_.pop_back();
  }

  std::string json_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, std::pair<std::size_t, std::size_t>> anchors_;  ///< begin and size
  std::size_t aliased_bytes_ = 0;
};

}  // namespace

std::string yaml_as_json(std::string_view yaml) {
  if (yaml.size() > max_yaml_bytes) {
    throw InputError("it is larger than the limit of 1 MiB for YAML; save it as JSON");
  }
  std::istringstream stream{std::string(yaml)};
  JsonWriter writer;
  try {
    for (YAML::Parser parser(stream); parser.HandleNextDocument(writer);) {
    }
  } catch (const YAML::DeepRecursion&) {
    throw InputError("it is nested deeper than the limit");
  } catch (const YAML::Exception& error) {
    throw InputError(
        fmt::format("line {}, as YAML: {}", error.mark.line + 1, printable(error.msg)));
  }
  std::string json = writer.take();
  if (!json.empty() && !json.starts_with('{')) {
    throw InputError("it is neither a JSON object nor YAML with lines like `name: value`");
  }
  return json;
}

}  // namespace yoke::io

#else

std::string yoke::io::yaml_as_json(std::string_view /*yaml*/) {
  throw ResourceError(
      "this is not JSON, and yoke was built without yaml-cpp; install it (libyaml-cpp-dev) and "
      "rebuild");
}

#endif
