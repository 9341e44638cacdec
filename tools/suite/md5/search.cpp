#include "suite/md5/search.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "suite/md5/cpu.hpp"
#include "suite/md5/kernels.cl.hpp"

namespace yoke::suite::md5 {

Route search(Harness& harness, Keys keys, const Digest& digest, const Data<Index>& found) {
  if (harness.on_cpu()) {
    return {simd_loops, [=, threads = harness.threads()] {
              *found.data() = search_on_cpu(keys, digest, threads);
            }};
  }
  const device::Source source{
      "md5",
      fmt::format("#define SINES {:#x}\n{}", fmt::join(sines, ", "), embedded::md5_kernels),
      {{"LENGTH", keys.length}, {"BASE", keys.base}}};
  device::Kernel& kernel = harness.runtime().program(source).kernel("search");
  const auto items = static_cast<std::uint32_t>(keys.count() / keys.base);
  return {shared_kernel, [=, &kernel, &harness] {
            harness.fill(found.storage(), 0xff);
            kernel(harness.queue(), device::Grid::covering(items), digest[0], digest[1], digest[2],
                   digest[3], items, found.data());
          }};
}

}  // namespace yoke::suite::md5
