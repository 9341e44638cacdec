#include "suite/md5/digest.hpp"

#include <bit>
#include <cmath>
#include <string>

namespace yoke::suite::md5 {
namespace {

std::uint32_t word_at(std::string_view block, int word) {
  std::uint32_t value = 0;
  for (int k = 3; k >= 0; --k) value = value << 8 | static_cast<std::uint8_t>(block[4 * word + k]);
  return value;
}

void absorb(Digest& digest, std::string_view block) {
  constexpr int shifts[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
  auto [a, b, c, d] = digest;
  for (int step = 0; step < 64; ++step) {
    const int round = step / 16;
    const std::array mixes{(b & c) | (~b & d), (b & d) | (c & ~d), b ^ c ^ d, c ^ (b | ~d)};
    const std::array words{step, 5 * step + 1, 3 * step + 5, 7 * step};
    const auto sine = static_cast<std::uint32_t>(std::abs(std::sin(step + 1.0)) * 0x1p32);
    const std::uint32_t sum = a + mixes[round] + word_at(block, words[round] % 16) + sine;
    a = d;
    d = c;
    c = b;
    b += std::rotl(sum, shifts[round][step % 4]);
  }
  digest = {digest[0] + a, digest[1] + b, digest[2] + c, digest[3] + d};
}

}  // namespace

Digest digest_of(std::string_view message) {
  std::string padded = std::string(message) + '\x80';
  while (padded.size() % 64 != 56) padded += '\0';
  const std::uint64_t bits = 8 * std::uint64_t{message.size()};
  for (int k = 0; k < 8; ++k) padded += static_cast<char>(bits >> 8 * k);

  Digest digest{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
  for (std::size_t at = 0; at < padded.size(); at += 64) {
    absorb(digest, std::string_view(padded).substr(at, 64));
  }
  return digest;
}

}  // namespace yoke::suite::md5
