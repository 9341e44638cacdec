#pragma once

#include <string>
#include <string_view>

namespace yoke::io {

/// `text` with each control code spelled as in JSON, such as `\u001b`, so that no terminal acts on
/// it. Tabs, LF and CRLF stay, and so do all letters.
std::string without_control_codes(std::string_view text);

}  // namespace yoke::io
