#pragma once

#include <memory>
#include <string_view>

#include "io/input.hpp"

namespace yoke::io {

inline constexpr std::string_view gzip_magic = "\x1f\x8b";

/// The contents of the gzip data in `packed`, which may have several members, by zlib. Reading them
/// throws InputError if the data is damaged or cut short.
std::unique_ptr<Input> open_gzip(Input& packed, const Job& job);

}  // namespace yoke::io
