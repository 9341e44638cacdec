#include "dense/emulation/moduli.hpp"

#include <array>

namespace yoke::lu {
namespace {

constexpr std::array<int, LuOptions::most_moduli> coprimes{256, 255, 253, 251, 247, 241, 239, 233,
                                                           229, 227, 223, 217, 211, 199, 197, 193};

__extension__ using Wide = unsigned __int128;

Modulus modulus_of(int p, Wide product) {
  const auto cofactor = static_cast<int>(product / p % p);
  int y = 1;
  while (y * cofactor % p != 1) ++y;
  // The rest is signed, so the weight is rounded to the nearest.
  const Wide fraction = ((Wide{1} << 96) * y + p / 2) / p;
  return {p, static_cast<std::uint64_t>((fraction + (Wide{1} << 31)) >> 32),
          static_cast<std::int32_t>(static_cast<std::uint32_t>(fraction))};
}

}  // namespace

Moduli::Moduli(int how_many) : count(how_many) {
  Wide product = 1;
  for (int k = 0; k < count; ++k) product *= coprimes.at(k);
  for (int k = 0; k < count; ++k) each[k] = modulus_of(coprimes.at(k), product);
  // By Cauchy and Schwarz |X| <= length^2, and the rounding adds far less than the 2% to spare.
  length = 0.99 * std::sqrt(static_cast<double>(product) / 2);
  unit = static_cast<double>(static_cast<long double>(product) / length / length) * 0x1p-64;
}

}  // namespace yoke::lu
