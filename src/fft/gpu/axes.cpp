// A transform as one along each of its axes.

#include <algorithm>
#include <array>
#include <string_view>

#include "fft/gpu/routes.hpp"
#include "fft/layout.hpp"

namespace yoke::fft::gpu {
namespace {

ExecutablePtr along_one_axis(Gpu gpu, const Problem& problem) {
  ExecutablePtr route = by_passes(gpu, problem);
  if (!route) route = by_vendor(gpu, problem);
  return route ? std::move(route) : by_packing(gpu, problem);
}

class AxesRoute final : public Executable {
 public:
  AxesRoute(Gpu gpu, const Problem& problem) : gpu_(gpu), problem_(problem) {
    const Dimensions all = joined(problem.batch, problem.axes);
    const std::size_t first = problem.batch.size();
    const std::size_t last = all.size() - 1;
    if (problem.kind != Kind::real || problem.direction == Direction::forward) {
      add_step(all, last, Place::input, Place::output);
      for (std::size_t axis = last; axis-- > first;)
        add_step(on_output(all), axis, Place::output, Place::output);
      return;
    }
    // The input must stay as it is, and the output is too small for the spectra.
    spectra_bytes_ = aligned_bytes(volume(problem.batch) * spectrum_bins(problem, true),
                                   problem.input_element_bytes());
    const std::vector<Index> strides = dense_spectrum_strides(problem, true);
    for (std::size_t axis = first; axis <= last; ++axis) {
      Dimensions own = all;
      for (std::size_t k = 0; k <= last; ++k) {
        if (axis > first) own[k].input_stride = strides[k];
        if (axis < last) own[k].output_stride = strides[k];
      }
      add_step(own, axis, axis > first ? Place::spectra : Place::input,
               axis < last ? Place::spectra : Place::output);
    }
  }

  /// That of the most telling of our own methods, or of the vendor's, or both.
  [[nodiscard]] const char* name() const override {
    constexpr std::array own{step::copy, step::mixed_radix, step::rader, step::bluestein};
    constexpr std::array with_vendor{"fft (cuFFT)", "fft (cuFFT and mixed radix)",
                                     "fft (cuFFT and Rader)", "fft (cuFFT and Bluestein)"};
    bool has_vendor = false;
    std::ptrdiff_t most = 0;
    for (const Step& step : steps_) {
      const auto* const found = std::ranges::find(own, std::string_view(step.route->name()));
      has_vendor = has_vendor || found == own.end();
      if (found != own.end()) most = std::max(most, found - own.begin());
    }
    return (has_vendor ? with_vendor : own).at(most);
  }

  [[nodiscard]] std::size_t scratch_bytes() const override {
    std::size_t bytes = 0;
    for (const Step& step : steps_) bytes = std::max(bytes, step.route->scratch_bytes());
    return spectra_bytes_ + bytes;
  }

  void run(device::Queue& queue, const Operands& operands, const Checkpoint& checkpoint) override {
    const auto written = [&](Place place) {
      return place == Place::output ? operands.output : operands.scratch;
    };
    void* const rest = static_cast<std::byte*>(operands.scratch) + spectra_bytes_;
    for (const Step& step : steps_) {
      const void* const from = step.from == Place::input ? operands.input : written(step.from);
      step.route->run(queue, {from, written(step.to), nullptr, rest}, checkpoint);
    }
  }

 private:
  enum class Place : std::uint8_t { input, output, spectra };

  struct Step {
    Place from;
    Place to;
    ExecutablePtr route;
  };

  /// `all` are the batch and then the axes, with the strides of the two places.
  void add_step(Dimensions all, std::size_t axis, Place from, Place to) {
    Problem own = problem_;
    if (problem_.kind == Kind::real && axis + 1 < all.size()) {
      own.kind = Kind::complex;
      all.back().length = half_spectrum(all.back().length);
    }
    own.axes = {std::exchange(all[axis], {})};
    own.batch = merged(std::move(all));
    own.in_place =
        from == to || (problem_.in_place && from != Place::spectra && to != Place::spectra);
    if (steps_.size() + 1 < problem_.axes.size()) own.scale = 1;
    steps_.push_back({from, to, along_one_axis(gpu_, own)});
  }

  Gpu gpu_;
  Problem problem_;
  std::vector<Step> steps_;
  std::size_t spectra_bytes_ = 0;
};

}  // namespace

ExecutablePtr by_axes(Gpu gpu, const Problem& problem) {
  if (problem.axes.size() == 1) return along_one_axis(gpu, problem);
  return std::make_unique<AxesRoute>(gpu, problem);
}

}  // namespace yoke::fft::gpu
