#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <type_traits>

namespace yoke::plot {

/// Markup. It can only be made from a literal format, whose arguments are escaped unless they are
/// markup themselves, so no saved text can become a tag.
class Html {
 public:
  Html() = default;

  template <std::size_t size, class... Arguments>
  explicit Html(const char (&format)[size], const Arguments&... arguments) {
    add(format, arguments...);
  }

  template <std::size_t size, class... Arguments>
  void add(const char (&format)[size], const Arguments&... arguments) {
    text_ += fmt::format(fmt::runtime(format), safe(arguments)...);
  }

  void add(const Html& more) { text_ += more.text_; }

  [[nodiscard]] bool empty() const { return text_.empty(); }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  static const std::string& safe(const Html& markup) { return markup.text_; }

  template <class Number>
    requires std::is_arithmetic_v<Number>
  static Number safe(Number number) {
    return number;
  }

  static std::string safe(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
      if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
        escaped += c;
      } else {
        escaped += fmt::format("&#{};", static_cast<int>(c));
      }
    }
    return escaped;
  }

  std::string text_;
};

/// Three or four significant digits, with an exponent only where there would be many zeros.
inline std::string format_value(double value) {
  return value >= 1e3 && value < 1e7 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

}  // namespace yoke::plot
