// Local, constant and texture memory. These rates are ceilings themselves, so they have no
// `Demand`.

#include <bit>

#include "suite/device_memory/on_chip.cl.hpp"
#include "suite/device_memory/parts.hpp"
#include "suite/device_memory/texture.cl.hpp"
#include "suite/verify.hpp"

namespace yoke::suite::device_memory {
namespace {

constexpr int accesses_per_round = 16;

/// The sum that a work-item of the reading kernels finds.
int sum_of_windows(int item, int rounds) {
  int sum = 0;
  for (int round = 0; round < rounds; ++round) {
    const int first = (accesses_per_round * round + item) % 1024;
    for (int k = first; k < first + accesses_per_round; ++k) sum += (k * 7 + k / 13) % 16;
  }
  return sum;
}

int sum_of_last_writes(int item, int rounds) {
  return accesses_per_round * (rounds - 1 + (item + 1) % device::group_items);
}

/// The sums repeat with `expected`.
Trials measure(Harness& harness, const std::function<void()>& run, const Data<float>& sums,
               const std::vector<int>& expected) {
  return harness.measure({.name = shared_kernel, .run = run, .keeps_cache = true}, [&] {
    return compare(harness.fetch(sums), harness.threads(),
                   [&](Index k) { return expected[k % std::ssize(expected)]; });
  });
}

struct Orbit {
  const char* name;
  int x_factor, x_step, y_factor, y_step;
};

constexpr std::array<Orbit, 3> orbits{{{"TextureRepeatedLinearAccess", 1, 1, 1, 0},
                                       {"TextureRepeatedCacheHit", 1, 0, 1, 0},
                                       {"TextureRepeatedRandomAccess", 3, 29, 5, 11}}};

void read_texture(Harness& harness, int texels, int fetches) {
  const int height = 1 << std::countr_zero(static_cast<unsigned>(texels)) / 2;
  const int width = texels / height;
  std::vector<float> parts(std::size_t{4} * texels);
  std::vector<int> texel_sums(texels);
  for (Index k = 0; k < std::ssize(parts); ++k) {
    const auto part = static_cast<int>(random_bits(5, k) >> 56);
    parts[k] = static_cast<float>(part);
    texel_sums[k / 4] += part;
  }
  const auto image = harness.runtime().image(parts.data(), width, height);
  device::Kernel& read = harness.runtime()
                             .program({"texture", embedded::device_memory_texture})
                             .kernel("read_texture");
  const device::Grid grid{
      std::max<Index>(harness.full_grid().groups, texels / device::group_items)};
  const Data<float> sums = harness.output<float>(grid.groups * grid.items);

  for (const Orbit& orbit : orbits) {
    std::vector<int> expected(texels);
    for_each_index(texels, harness.threads(), [&](Index start) {
      for (Index k = 0, x = start % width, y = start / width; k < fetches; ++k) {
        expected[start] += texel_sums[y * width + x];
        x = (orbit.x_factor * x + orbit.x_step) & (width - 1);
        y = (orbit.y_factor * y + orbit.y_step) & (height - 1);
      }
    });
    const auto run = [&] {
      read(harness.queue(), grid, image->handle(), sums.data(), width, height, orbit.x_factor,
           orbit.x_step, orbit.y_factor, orbit.y_step, fetches);
    };
    harness.report({orbit.name, fmt::format("{:6}kB", texels / 64), "GB/sec",
                    real_product(16e-9, sums.size(), fetches)},
                   {measure(harness, run, sums, expected)});
  }
}

}  // namespace

void run_local_and_constant(Harness& harness) {
  device::Program& program =
      harness.runtime().program({"on-chip", embedded::device_memory_on_chip});
  const device::Grid grid = harness.full_grid();
  const Data<float> sums = harness.output<float>(grid.groups * grid.items);
  const auto run = [&](const char* name, const char* kernel, int full_rounds, auto sum_of) {
    const int rounds = harness.settings().smoke ? 3 : full_rounds;
    std::vector<int> expected(grid.items);
    for (int item = 0; item < grid.items; ++item) expected[item] = sum_of(item, rounds);
    const auto launch = [&] { program.kernel(kernel)(harness.queue(), grid, sums.data(), rounds); };
    harness.report(bandwidth(name, sums.bytes() * accesses_per_round * rounds),
                   {measure(harness, launch, sums, expected)});
  };
  const int rounds = harness.on_accelerator() ? 2048 : 128;
  run("readLocalMemory", "read_local", rounds, sum_of_windows);
  run("writeLocalMemory", "write_local", rounds, sum_of_last_writes);
  run("readConstantMemoryCoalesced", "read_constant", 64, sum_of_windows);
}

void run_textures(Harness& harness) {
  if (!harness.runtime().features().images) return harness.omit("the device has no images");
  if (harness.settings().smoke) return read_texture(harness, 512, 3);
  for (int texels = 1024; texels <= 1 << 18; texels *= 4) {  // 16 KiB to 4 MiB
    read_texture(harness, texels, harness.on_accelerator() ? 256 : 8);
  }
}

}  // namespace yoke::suite::device_memory
