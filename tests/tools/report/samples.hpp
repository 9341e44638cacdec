#pragma once

#include <array>
#include <nlohmann/json.hpp>
#include <string>

#include "support/files.hpp"
#include "support/own_files.hpp"

namespace yoke::test {

/// Each has a file in samples/, as the first release saved it. Never bring those up to date.
inline constexpr std::array sampled_commands{"check", "burn", "bench", "hpl"};

inline std::filesystem::path sample_file(const std::string& command) {
  return own_file("samples") / (command + ".json");
}

inline nlohmann::json sample(const std::string& command) {
  return nlohmann::json::parse(read_bytes(sample_file(command)));
}

}  // namespace yoke::test
