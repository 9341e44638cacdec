#include "core/text.hpp"

#include <fmt/format.h>

namespace yoke {

std::string printable(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (byte >= ' ' && byte <= '~') {
      escaped += byte;
    } else {
      escaped += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
  }
  return escaped;
}

std::string quote(std::string_view text) {
  constexpr std::size_t max_bytes = 24;
  return fmt::format("'{}{}'", printable(text.substr(0, max_bytes)),
                     text.size() > max_bytes ? "..." : "");
}

std::string lower_case(std::string_view text) {
  std::string small(text);
  for (char& c : small) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return small;
}

}  // namespace yoke
