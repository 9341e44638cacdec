#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

#include "core/arithmetic.hpp"

namespace yoke::io {

struct JsonRules {
  Index max_depth = 0;
  Index max_values = 0;
  bool allows_comments = false;
};

/// One JSON object, in which no object has a key twice. The whole text is checked before any of it
/// is kept. Throws `InputError` with the cause, and `MemoryError`.
nlohmann::json parse_json(std::string_view text, const JsonRules& rules);

}  // namespace yoke::io
