#pragma once

#include <yaml-cpp/yaml.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::suite::s3d {

/// A node of a YAML file. Reading it as the wrong type throws `InputError`, with the file and line.
class Entry {
 public:
  /// `file` must outlive the entry and all that come from it.
  static Entry parse(const std::string& text, std::string_view file);

  [[noreturn]] void reject(std::string_view cause) const;

  [[nodiscard]] bool is_list() const { return node_.IsSequence(); }
  [[nodiscard]] bool is_text() const { return node_.IsScalar(); }

  [[nodiscard]] std::string text() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::vector<Entry> items() const;

  /// Keys and their values. No key is there twice.
  [[nodiscard]] std::vector<std::pair<std::string, Entry>> fields() const;
  [[nodiscard]] std::optional<Entry> find(std::string_view key) const;
  [[nodiscard]] Entry at(std::string_view key) const;

  /// Refuses any other key, since it could mean something that we would leave out.
  void allow_only(const std::vector<std::string_view>& keys) const;

 private:
  Entry(const YAML::Node& node, std::string_view file, int line)
      : node_(node), file_(file), line_(line) {}

  // Assigning to a YAML::Node would change the document.
  const YAML::Node node_;
  std::string_view file_;
  int line_;  ///< from 0; of the key, if it has one
};

}  // namespace yoke::suite::s3d
