#include "core/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <memory>
#include <optional>
#include <span>

#include "yoke/error.hpp"

namespace yoke {
namespace {

std::string three_digits(double value) {
  if (value >= 99.95) return fmt::format("{:.0f}", value);
  return fmt::format("{:.{}f}", value, value >= 9.995 ? 1 : 2);
}

std::string scaled(double value, double base, std::span<const std::string_view> prefixes,
                   std::string_view unit) {
  std::size_t prefix = 0;
  for (; value >= base && prefix + 1 < prefixes.size(); ++prefix) value /= base;
  return fmt::format("{} {}{}", three_digits(value), prefixes[prefix], unit);
}

std::optional<double> size_multiplier(std::string unit) {
  std::erase(unit, ' ');
  std::ranges::transform(unit, unit.begin(), [](unsigned char c) { return std::tolower(c); });
  if (unit.empty() || unit == "b") return 1;
  const std::size_t power = std::string_view("kmgt").find(unit.front());
  const std::string_view rest = std::string_view(unit).substr(1);
  if (power == std::string_view::npos) return std::nullopt;
  if (rest.empty() || rest == "ib" || rest == "i") return std::pow(1024.0, power + 1);
  if (rest == "b") return std::pow(1000.0, power + 1);
  return std::nullopt;
}

}  // namespace

std::string format_bytes(double bytes) {
  constexpr std::array<std::string_view, 7> prefixes{"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
  return bytes < 1024 ? fmt::format("{:.0f} B", bytes) : scaled(bytes, 1024, prefixes, "B");
}

std::string format_rate(double per_second, std::string_view unit) {
  constexpr std::array<std::string_view, 6> prefixes{"", "k", "M", "G", "T", "P"};
  return scaled(per_second, 1000, prefixes, unit);
}

std::string format_seconds(double seconds) {
  constexpr std::array<std::string_view, 3> prefixes{"u", "m", ""};
  if (seconds < 1e-6) return "under 1 us";
  if (seconds < 100) return scaled(seconds * 1e6, 1000, prefixes, "s");
  const long whole = std::lround(seconds);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::size_t parse_size(std::string_view text) {
  double number = 0;
  const char* const last = std::to_address(text.end());
  const auto [unit, failure] = std::from_chars(std::to_address(text.begin()), last, number);
  const std::optional<double> multiplier = size_multiplier(std::string(unit, last));
  if (failure == std::errc() && multiplier) {
    const double bytes = number * *multiplier;
    if (bytes >= 1 && bytes < 0x1p63) return static_cast<std::size_t>(bytes);
  }
  throw InputError(fmt::format("'{}' is not a size; write it like 512M, 8G or 1.5GiB", text));
}

}  // namespace yoke
