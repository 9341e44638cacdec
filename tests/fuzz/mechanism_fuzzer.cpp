// Any bytes are refused, or are a mechanism whose tables keep the kernels in bounds.
// tests/suite/chemistry has a seed.

#include <cstdint>
#include <cstdlib>

#include "suite/s3d/reader.hpp"
#include "suite/s3d/tables.hpp"
#include "yoke/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace s3d = yoke::suite::s3d;
  s3d::Mechanism mechanism;
  try {
    mechanism = s3d::parse_mechanism({reinterpret_cast<const char*>(data), size}, "mechanism");
  } catch (const yoke::InputError&) {
    return 0;
  }
  const s3d::Tables<float> tables(mechanism);
  const auto species = std::ssize(tables.species);
  if (species > s3d::max_species || tables.reactions.empty()) std::abort();
  for (const int molecule : tables.molecules) {
    if (molecule < 0 || molecule >= species) std::abort();
  }
  for (const auto& reaction : tables.reactions) {
    const int first = reaction.first_efficiency;
    if (first >= 0 && first + species > std::ssize(tables.efficiencies)) std::abort();
    if (reaction.falloff >= std::ssize(tables.falloffs)) std::abort();
  }
  return 0;
}
