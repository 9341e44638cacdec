#pragma once

#include <cstdint>

#include "io/contents.hpp"
#include "io/input.hpp"

namespace yoke::io {

/// Which file of a SuiteSparse Collection archive to read: NAME/NAME or NAME/NAME_b.
enum class Member : std::uint8_t { matrix, right_hand_side };

/// Throws InputError if `opening` identifies an unsupported format that users mistake for a matrix.
void refuse_unsupported(std::string_view opening, const Job& job);

/// Detects the format of `input` from its first bytes, unwraps gzip, tar and UTF-16, and reads it.
Contents read_contents(Input& input, Member member, Job& job);

}  // namespace yoke::io
