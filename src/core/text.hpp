#pragma once

#include <string>
#include <string_view>

namespace yoke {

/// `text` with each byte that is not printable ASCII written as `\xhh`. That keeps control codes
/// from the terminal, and shows up characters that are invisible or that only look like digits.
std::string printable(std::string_view text);

/// A user's text for a message: printable, in single quotes, and cut short if it is long.
std::string quote(std::string_view text);

/// `text` with its ASCII capitals made small, whatever the locale.
std::string lower_case(std::string_view text);

}  // namespace yoke
