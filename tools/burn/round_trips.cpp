#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "burn/load.hpp"
#include "core/units.hpp"
#include "device/buffer.hpp"
#include "fft/job.hpp"
#include "verify/spectrum.hpp"

namespace yoke::burn {
namespace {

constexpr Index length = 4096;
constexpr Index line_words = 2 * length;
constexpr Index arrays = 3;
constexpr Index panel_lines = 64;

double sample(Index word) {
  return dense_random(4, word);
}

class RoundTrips final : public Load {
 public:
  RoundTrips(BurnContext burn, double bytes)
      : burn_(burn),
        lines_(lines_for(burn.kernels.device().info(), bytes)),
        signal_(burn.kernels.device(), words()),
        answer_(burn.kernels.device(), words()),
        result_(burn.kernels.device(), words()),
        forward_(burn.kernels.plan(problem(fft::Direction::forward))),
        backward_(burn.kernels.plan(problem(fft::Direction::backward))) {}

  [[nodiscard]] LoadInfo info() const override {
    return {"fft", "FLOP/s", fmt::format("{} FP64 round trips of length {}", lines_, length),
            real_product(arrays, words(), sizeof(Word))};
  }

  std::string prepare() override {
    for_each_panel([&](Index first, std::vector<double>& panel) {
      for (Index k = 0; k < std::ssize(panel); ++k) panel[k] = sample(first + k);
      burn_.copy(panel.data(), reals(signal_) + first, std::ssize(panel));
    });
    forward_(signal_.data(), answer_.data());
    // Two no-ops would also pass a round trip, so check the spectrum as well.
    for (const Index line : {Index{0}, lines_ / 2, lines_ - 1}) {
      if (is_spectrum(line)) continue;
      return fmt::format("the first spectrum of signal {} differs from its direct sums", line);
    }
    backward_(answer_.data(), answer_.data());
    return check_return();
  }

  double enqueue(const Step& step) override {
    forward_(signal_.data(), result_.data());
    if (step.inject_fault) burn_.kernels.flip(result_.data(), words() / 3, significant_bit);
    backward_(result_.data(), result_.data());
    burn_.kernels.compare({result_.data(), words()}, answer_.data(), step.tally);
    return 2 * fft::nominal_flops(problem(fft::Direction::forward));
  }

  [[nodiscard]] std::string place_of(Index step, const Tally& tally) const override {
    return fmt::format("sample {} of signal {} in round trip {}", tally.index % line_words / 2,
                       tally.index / line_words, step);
  }

 private:
  /// Far more than the caches hold.
  static Index lines_for(const device::DeviceInfo& device, double bytes) {
    const double wanted = (device.backend == "cuda" ? 512 : std::min(16 * device.units, 512));
    const auto array_bytes = static_cast<Index>(std::min(wanted * mebibyte, bytes / arrays));
    return std::max<Index>(array_bytes / (line_words * Index{sizeof(Word)}), 2);
  }

  static double* reals(const device::Buffer<Word>& array) {
    return reinterpret_cast<double*>(array.data());
  }

  [[nodiscard]] Index words() const { return lines_ * line_words; }

  [[nodiscard]] fft::Problem problem(fft::Direction direction) const {
    const bool is_backward = direction == fft::Direction::backward;
    return {.direction = direction,
            .axes = {{length, 1, 1}},
            .batch = {{lines_, length, length}},
            .scale = is_backward ? 1.0 / length : 1,
            .in_place = is_backward};
  }

  template <class Visit>
  void for_each_panel(Visit visit) const {
    std::vector<double> panel;
    for (Index line = 0; line < lines_; line += panel_lines) {
      panel.resize(std::min(panel_lines, lines_ - line) * line_words);
      visit(line * line_words, panel);
    }
  }

  [[nodiscard]] bool is_spectrum(Index line) const {
    io::Signal signal{{length}, true, false, std::vector<double>(line_words)};
    io::Signal spectrum = signal;
    for (Index k = 0; k < line_words; ++k) signal.values[k] = sample(line * line_words + k);
    burn_.copy(reals(answer_) + line * line_words, spectrum.values.data(), line_words);
    return verify::check_bins(burn_.context, {.layout = {{length}, {0}}}, signal, spectrum)
        .passed();
  }

  /// Samples are below 1, and each of the 2 log2(length) passes may lose a few eps of that.
  [[nodiscard]] std::string check_return() const {
    const double tolerance = 8 * std::log2(length) * std::numeric_limits<double>::epsilon();
    std::string wrong;
    for_each_panel([&](Index first, std::vector<double>& panel) {
      burn_.copy(reals(answer_) + first, panel.data(), std::ssize(panel));
      for (Index k = first; k < first + std::ssize(panel) && wrong.empty(); ++k) {
        if (std::abs(panel[k - first] - sample(k)) <= tolerance) continue;
        wrong = fmt::format("sample {} of signal {} came back from the first trip as {}, not {}",
                            k % line_words / 2, k / line_words, panel[k - first], sample(k));
      }
    });
    return wrong;
  }

  BurnContext burn_;
  Index lines_;
  device::Buffer<Word> signal_;
  device::Buffer<Word> answer_;
  device::Buffer<Word> result_;
  Transform forward_;
  Transform backward_;
};

}  // namespace

std::unique_ptr<Load> make_round_trips(BurnContext burn, double bytes) {
  return std::make_unique<RoundTrips>(burn, bytes);
}

}  // namespace yoke::burn
