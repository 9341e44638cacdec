#include <numeric>

#include "suite/device_memory/cpu.hpp"
#include "suite/device_memory/global.cl.hpp"
#include "suite/device_memory/parts.hpp"
#include "suite/reduction/cpu.hpp"
#include "suite/registration.hpp"
#include "suite/verify.hpp"

namespace yoke::suite {
namespace device_memory {
namespace {

/// An access pattern, in tiles of `run` floats for each work-item of a group.
struct Walk {
  bool is_strided;
  Index run;
  Index tiles;
  Index passes;

  [[nodiscard]] Index tile() const { return run * device::group_items; }
  [[nodiscard]] const char* shocs_name() const { return is_strided ? "Unit" : "Coalesced"; }
};

device::Kernel& kernel(Harness& harness, const Walk& walk, const std::string& verb) {
  return harness.runtime()
      .program({"global", embedded::device_memory_global, {{"RUN", walk.run}}})
      .kernel(verb + (walk.is_strided ? "_strided" : "_coalesced"));
}

/// The CPU visits a strided tile as a group's work-items would together: across the runs.
template <class Visit>
void across_runs(const Walk& walk, Index tile, Visit visit) {
  for (Index k = 0; k < walk.run; ++k) {
    for (Index run = tile * device::group_items; run < (tile + 1) * device::group_items; ++run) {
      visit(run, run * walk.run + k);
    }
  }
}

template <class Body>
Route over_tiles(const Harness& harness, const Walk& walk, Body body) {
  return {walk.is_strided ? plain_loops : simd_loops, [=, threads = harness.threads()] {
            for_each_task(threads, threads, [&](Index part, int) {
              const Range mine = even_part(walk.tiles, threads, part);
              for (Index tile = mine.begin; tile < mine.end; ++tile) body(tile);
            });
          }};
}

Route reading(Harness& harness, const Walk& walk, const float* values, float* sums) {
  if (!harness.on_cpu()) {
    return {shared_kernel, [=, &harness, &read = kernel(harness, walk, "read")] {
              read(harness.queue(), {walk.tiles * walk.passes}, values, sums,
                   static_cast<int>(walk.tiles));
            }};
  }
  return over_tiles(harness, walk, [=](Index tile) {
    float* const mine = sums + tile * device::group_items;
    std::fill_n(mine, device::group_items, 0);
    if (walk.is_strided) {
      across_runs(walk, tile, [=](Index run, Index k) { sums[run] += values[k]; });
    } else {
      *mine = reduction::sum(values + tile * walk.tile(), walk.tile());
    }
  });
}

Route writing(Harness& harness, const Walk& walk, const Data<float>& array) {
  float* const values = array.data();
  if (!harness.on_cpu()) {
    return {shared_kernel, [=, &harness, &write = kernel(harness, walk, "write")] {
              write(harness.queue(), {walk.tiles * walk.passes}, values,
                    static_cast<int>(walk.tiles));
            }};
  }
  return over_tiles(
      harness, walk, [=, is_large = harness.exceeds_cache(array.bytes())](Index tile) {
        if (walk.is_strided) {
          across_runs(walk, tile, [=](Index, Index k) { values[k] = count_at(k); });
        } else {
          write_counts(values, {tile * walk.tile(), (tile + 1) * walk.tile()}, is_large);
        }
      });
}

}  // namespace

void run_global(Harness& harness) {
  const bool smoke = harness.settings().smoke;
  constexpr Index shocs = 16 << 20;
  const Index n = harness.settings().choose(
      {.smoke = 8192, .shoc = {shocs, shocs, shocs, shocs}, .own = harness.large_bytes() / 4});
  const Data<float> values =
      harness.input<float>(n, [](Index k) { return random_bits(4, k) >> 60; });
  const Data<float> written = harness.output<float>(n);
  const double total = std::accumulate(values.on_host().begin(), values.on_host().end(), 0.0);

  for (const bool is_strided : {false, true}) {
    const Index run = smoke ? 16 : is_strided ? 512 : harness.on_cpu() ? 256 : 64;
    const Index passes = harness.on_accelerator() && !smoke && !is_strided
                             ? std::max<Index>(harness.large_bytes() / 4 / n, 1)
                             : 1;
    const Walk walk{is_strided, run, n / (run * device::group_items), passes};
    const auto report = [&](const std::string& verb, const Route& route, const Check& check) {
      const double bytes = real_product(values.bytes(), passes);
      Metric metric = bandwidth(verb + "GlobalMemory" + walk.shocs_name(), bytes);
      metric.demand.bytes = bytes;
      harness.report(metric, {harness.measure(route, check)});
    };

    const Data<float> sums = harness.output<float>(n / run);
    report("read", reading(harness, walk, values.data(), sums.data()), [&] {
      const std::span<const float> parts = harness.fetch(sums);
      const double found = std::accumulate(parts.begin(), parts.end(), 0.0);
      return found == total ? "" : fmt::format("the values add up to {}, not {}", found, total);
    });
    report("write", writing(harness, walk, written),
           [&] { return compare(harness.fetch(written), harness.threads(), count_at); });
  }
}

}  // namespace device_memory

void add_device_memory(Catalog& catalog) {
  const auto run = [](Harness& harness) {
    device_memory::run_global(harness);
    if (harness.on_cpu())
      return harness.omit("local, constant and texture memory need CUDA or OpenCL");
    device_memory::run_local_and_constant(harness);
    device_memory::run_textures(harness);
  };
  catalog.push_back({"DeviceMemory", 0, "global, local, constant and texture memory", run});
}

}  // namespace yoke::suite
