#pragma once

// Bytes to text. A byte-order mark says which of UTF-8, UTF-16 and UTF-32 a file is in, and is
// dropped. Any other file is in the encoding that the user names, or else in UTF-8.

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>

#include "io/input.hpp"

namespace yoke::io {

/// `bytes` as valid UTF-8, with its line ends as they are. Reading it throws InputError, with the
/// line, at a zero byte or at bytes that are not of the job's encoding.
std::unique_ptr<Input> open_text(Input& bytes, const Job& job);

/// For a format that has its meaning in ASCII. Unless a mark or the job names another encoding than
/// UTF-8, the bytes pass unchecked, so that a comment may be in any code page.
std::unique_ptr<Input> open_ascii_text(Input& bytes, const Job& job);

/// All of `open_text` for a file or pipe, which may be compressed or the one file of an archive.
///
/// Throws InputError, naming the file and the cause, if it cannot be read, is damaged, or holds
/// more than `max_bytes` of text.
std::string read_text(const std::filesystem::path& file, std::size_t max_bytes,
                      const std::string& encoding = {});

/// The same with `open_ascii_text`.
std::string read_ascii_text(const std::filesystem::path& file, std::size_t max_bytes,
                            const std::string& encoding = {});

}  // namespace yoke::io
