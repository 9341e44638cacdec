#pragma once

// The transforms that are compared on the CPU. Their lengths are drawn from a seed, so that nothing
// can be tuned to a list.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "core/random.hpp"
#include "fft/cpu/lengths.hpp"
#include "fft/cpu/table.hpp"
#include "yoke/fft.hpp"

namespace yoke::bench {

/// Forward, out of place, and row-major. A real one has one axis.
struct Case {
  std::vector<int> lengths;
  int batch = 1;
  bool is_real = false;

  [[nodiscard]] std::string name() const {
    return fmt::format("{}{}{}", batch > 1 ? "batch of " : "", is_real ? "real " : "",
                       fmt::join(lengths, " x "));
  }
  [[nodiscard]] Index size() const {
    return std::accumulate(lengths.begin(), lengths.end(), Index{1}, std::multiplies());
  }
  /// The complex numbers of one transform's output.
  [[nodiscard]] Index bins() const { return is_real ? size() / 2 + 1 : size(); }
  [[nodiscard]] double flops() const {
    return real_product(is_real ? 2.5 : 5, batch, size(), std::log2(size()));
  }
  [[nodiscard]] FftPlan plan() const {
    FftLayout layout{{batch}};
    for (const int length : lengths) {
      layout.axes.push_back(static_cast<int>(layout.shape.size()));
      layout.shape.push_back(length);
    }
    return {is_real ? FftKind::real_forward : FftKind::forward, layout};
  }
};

/// Two of each family, with the logarithms of the lengths uniform. A batch has about 2^20 points.
inline std::vector<Case> draw_cases(std::uint64_t seed) {
  SplitMix random(seed);
  const auto any = [&](int least, int most) {
    return static_cast<int>(std::exp2(least + (most - least) * random.below(4096) / 4096.0));
  };
  const auto power_of_2 = [&](int least, int most) {
    return 1 << (least + random.below(most - least + 1));
  };
  const auto smooth = [&](int least, int most) {
    int length = any(least, most);
    while (!fft::is_smooth(length, 7)) ++length;
    return length;
  };
  const auto batch_of = [](int length, bool is_real = false) {
    return Case{{length}, (1 << 20) / length, is_real};
  };
  const std::vector<std::function<Case()>> families{
      [&] { return Case{{power_of_2(5, 12)}}; },
      [&] { return Case{{smooth(5, 12)}}; },
      [&] { return batch_of(power_of_2(4, 13)); },
      [&] { return batch_of(smooth(4, 13)); },
      [&] { return batch_of(any(6, 13)); },
      [&] { return batch_of(2 * smooth(4, 12), true); },
      [&] { return Case{{power_of_2(15, 23)}}; },
      [&] { return Case{{smooth(15, 23)}}; },
      [&] { return Case{{2 * smooth(15, 22)}, 1, true}; },
      [&] { return Case{{smooth(7, 11), smooth(7, 11)}}; },
      [&] { return Case{{smooth(5, 8), smooth(5, 8), smooth(5, 8)}}; }};
  std::vector<Case> cases;
  for (const auto& draw : families) cases.insert(cases.end(), {draw(), draw()});
  return cases;
}

/// They start on a cache line, and have huge pages if they are large, as each library likes best.
template <class T>
struct Arrays {
  explicit Arrays(const Case& job)
      : inputs(job.batch * job.size() * (job.is_real ? 1 : 2)),
        outputs(job.batch * job.bins() * 2),
        room(round_up(inputs, line) + outputs),
        input(room.data(), inputs),
        output(room.data() + round_up(inputs, line), outputs) {}

  /// With numbers that every precision holds exactly.
  void fill() {
    SplitMix random(1);
    for (T& value : input) {
      value = static_cast<T>(static_cast<float>(random() >> 40) * 0x1p-24F - 0.5F);
    }
  }

  static constexpr Index line = 64 / sizeof(T);

  Index inputs;
  Index outputs;
  fft::cpu::Table<T> room;
  std::span<T> input;
  std::span<T> output;
};

}  // namespace yoke::bench
