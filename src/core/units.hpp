#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace yoke {

inline constexpr double mebibyte = 1024.0 * 1024.0;
inline constexpr double gibibyte = 1024.0 * mebibyte;

/// "512 B", "1.50 GiB": three significant digits, in binary units.
std::string format_bytes(double bytes);

/// "730 GFLOP/s", "51.2 TFLOP/s": three significant digits, with a decimal prefix before `unit`.
std::string format_rate(double per_second, std::string_view unit);

/// "under 1 us", "850 us", "12.3 ms", "4.50 s", "3 min 20 s".
std::string format_seconds(double seconds);

/// Reads "4096", "512M", "1.5 GiB" or "2gb". K, M, G and T alone or with "iB" are powers of 1024;
/// with "B" they are powers of 1000. Throws `InputError` for anything else, or for less than a
/// byte.
std::size_t parse_size(std::string_view text);

}  // namespace yoke
