#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace yoke::cli {

/// Writes results and flushes them. Throws `ResourceError`, which calls the stream `name`.
void write_results(std::FILE* stream, std::string_view name, std::string_view text);

/// Writes to stderr, where a failure has nowhere to be reported.
void write_diagnostic(std::string_view text);

/// Whether `stream` is a terminal that understands control sequences.
bool is_interactive(std::FILE* stream);

enum class Colour : std::uint8_t { red = 31, green = 32, yellow = 33 };

/// `text` in colour if `stream` is interactive and NO_COLOR is not set.
std::string coloured(std::string_view text, Colour colour, std::FILE* stream);

}  // namespace yoke::cli
