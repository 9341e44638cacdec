#include "io/text_file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <system_error>

#include "yoke/error.hpp"

namespace yoke::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void reject(const fs::path& file, std::string_view cause) {
  throw InputError(fmt::format("cannot read {}: {}", file.string(), cause));
}

void check_stream(gzFile stream, const fs::path& file) {
  const int system_error = errno;
  int status = Z_OK;
  gzerror(stream, &status);
  if (status == Z_ERRNO) reject(file, std::generic_category().message(system_error));
  if (status == Z_BUF_ERROR) reject(file, "its gzip data is cut short");
  if (status != Z_OK) reject(file, "its gzip data is damaged");
}

/// zlib passes anything that is not gzip through unchanged, and never seeks.
std::string read_decompressed(const fs::path& file, std::size_t max_bytes) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzopen(file.c_str(), "rbe"), gzclose);
  if (!stream) reject(file, std::generic_category().message(errno));

  constexpr unsigned chunk_bytes = 1U << 16;
  std::string chunk(chunk_bytes, '\0');
  std::string bytes;
  while (true) {
    const int count = gzread(stream.get(), chunk.data(), chunk_bytes);
    check_stream(stream.get(), file);
    if (count <= 0) return bytes;
    bytes.append(chunk, 0, count);
    if (bytes.size() > max_bytes) {
      reject(file, fmt::format("it is larger than the limit of {} bytes", max_bytes));
    }
  }
}

void append_utf8(std::string& text, std::uint32_t code) {
  int trailing = 0;
  for (const std::uint32_t limit : {0x80U, 0x800U, 0x10000U}) trailing += code >= limit ? 1 : 0;
  constexpr std::array<std::uint32_t, 4> leads{0x00, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(leads[trailing] | code >> 6 * trailing);
  for (int k = trailing - 1; k >= 0; --k) text += static_cast<char>(0x80 | (code >> 6 * k & 0x3f));
}

}  // namespace

// Not by iconv: where GNU libiconv shares a prefix with
// other libraries, as under conda and Spack, its header hides the C library's and the link fails.
std::string utf16_to_utf8(std::string_view utf16, const fs::path& file) {
  const std::size_t high = utf16.starts_with('\xfe') ? 0 : 1;
  constexpr std::uint32_t first_half = 0xd800;  // of a surrogate pair; each holds ten bits
  constexpr std::uint32_t second_half = 0xdc00;
  const auto is = [](std::uint32_t half, std::uint32_t unit) { return unit >> 10 == half >> 10; };
  const auto unit_at = [&](std::size_t at) -> std::optional<std::uint32_t> {
    if (at + 2 > utf16.size()) return std::nullopt;
    return static_cast<std::uint8_t>(utf16[at + high]) * 256U +
           static_cast<std::uint8_t>(utf16[at + 1 - high]);
  };

  std::string utf8;
  for (std::size_t at = 2; at < utf16.size(); at += 2) {
    std::uint32_t code = unit_at(at).value_or(second_half);  // a partial unit is an error
    const std::uint32_t next = unit_at(at + 2).value_or(0);
    if (is(first_half, code) && is(second_half, next)) {
      code = 0x10000 + ((code - first_half) << 10) + (next - second_half);
      at += 2;
    } else if (is(first_half, code) || is(second_half, code)) {
      reject(file, fmt::format("its UTF-16 is damaged at byte {}", at));
    }
    append_utf8(utf8, code);
  }
  return utf8;
}

std::string read_text(const fs::path& file, std::size_t max_bytes) {
  std::string text = read_decompressed(file, max_bytes);
  if (has_utf16_mark(text)) return utf16_to_utf8(text, file);
  if (text.starts_with(utf8_mark)) text.erase(0, utf8_mark.size());
  return text;
}

}  // namespace yoke::io
