#pragma once

#include <string_view>

#include "io/job.hpp"

namespace yoke::io {

/// Throws InputError if a file that starts with `opening` is one that users mistake for data.
void refuse_unsupported(std::string_view opening, const Job& job);

}  // namespace yoke::io
