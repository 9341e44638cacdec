// The routes through our own convolution.

#include "fft/gpu/convolver.hpp"

namespace yoke::fft::gpu {
namespace {

bool has_plain_lines(const Problem& problem) {
  return problem.axes.size() == 1 && problem.batch.size() <= 1 &&
         problem.axes[0].input_stride == 1 && problem.axes[0].output_stride == 1;
}

/// A complex point is `width` of the caller's elements.
template <class Real>
Ends<Real> ends_of(const Problem& problem, const Operands& operands, Index width) {
  const Dimension batch = problem.batch.empty() ? Dimension() : problem.batch[0];
  return {static_cast<const Complex<Real>*>(operands.input),
          static_cast<Complex<Real>*>(operands.output), batch.input_stride / width,
          batch.output_stride / width, static_cast<int>(problem.axes[0].length / width)};
}

/// With c[j] = exp(-i pi j^2 / n), X[k] = c[k] sum of (x[j] c[j]) conj(c[k - j]): a convolution. As
/// c is even, its two ends can share a point, and 2 n - 2 are enough.
template <class Real>
class BluesteinRoute final : public Executable {
 public:
  BluesteinRoute(Gpu gpu, const Problem& problem, const Stages& stages)
      : problem_(problem),
        convolver_(gpu, stages, volume(problem.batch)),
        spectrum_(gpu.device, stages.points()),
        chirp_(make_tables(gpu)) {}

  [[nodiscard]] const char* name() const override { return "fft (Bluestein, on chip)"; }
  [[nodiscard]] std::size_t scratch_bytes() const override { return convolver_.scratch_bytes(); }

  void run(device::Queue& queue, const Operands& operands,
           const Checkpoint& /*checkpoint*/) override {
    Ends<Real> ends = ends_of<Real>(problem_, operands, 1);
    ends.chirp = chirp_.data();
    convolver_.run(queue, ends, spectrum_.data(), nullptr, operands.scratch);
  }

 private:
  /// Fills the spectrum, which is found in double for either precision, and returns the chirp.
  [[nodiscard]] device::Buffer<Complex<Real>> make_tables(Gpu gpu) const {
    const Index n = problem_.axes[0].length;
    const int points = convolver_.stages().points();
    std::vector<Complex<Real>> chirp(n);
    std::vector<Complex<double>> filter(points);
    for (Index j = 0; j < n; ++j) {
      const Complex<double> c =
          root_of_unity<double>(problem_.direction == Direction::forward ? j * j : -j * j, 2 * n);
      chirp[j] = {static_cast<Real>(c.re), static_cast<Real>(c.im)};
      filter[j] = filter[(points - j) % points] = conj(c);
    }
    const ExecutablePtr transform = gpu.kernels.vendor_transform(
        packed_lines(Precision::float64, Direction::forward, points, 1));
    if (!transform) reject_length(gpu, points);
    const device::Buffer<std::byte> scratch(gpu.device,
                                            static_cast<Index>(transform->scratch_bytes()));
    const device::Buffer<Complex<double>> bins = upload(gpu.device, filter);
    const device::Buffer<int> order = upload(gpu.device, convolver_.stages().arrangement());
    device::Queue& queue = gpu.device.queue(device::Priority::high);
    transform->run(queue, {bins.data(), bins.data(), nullptr, scratch.data()}, [](double) {});
    gpu.kernels.map(queue, points,
                    Arrange<Real, double>{bins.data(), order.data(), problem_.scale / points,
                                          spectrum_.data()});
    return upload(gpu.device, chirp);  // which waits for the rest too
  }

  Problem problem_;
  Convolver<Real> convolver_;
  device::Buffer<Complex<Real>> spectrum_;
  device::Buffer<Complex<Real>> chirp_;
};

template <class Real>
class ConvolutionRoute final : public Executable {
 public:
  ConvolutionRoute(Gpu gpu, const Problem& problem, const Stages& stages)
      : gpu_(gpu), problem_(problem), convolver_(gpu, stages, volume(problem.batch)) {
    if (problem.kind == Kind::complex_convolution) {
      bins_ = upload(gpu.device, stages.arrangement());
    } else {
      pair_bins(stages);
    }
  }

  [[nodiscard]] const char* name() const override { return "fft (fused convolution)"; }
  [[nodiscard]] std::size_t scratch_bytes() const override {
    return factor_bytes() + convolver_.scratch_bytes();
  }

  void run(device::Queue& queue, const Operands& operands,
           const Checkpoint& /*checkpoint*/) override {
    const int points = convolver_.stages().points();
    const auto* const spectrum = static_cast<const Complex<Real>*>(operands.spectrum);
    auto* const factors = static_cast<Complex<Real>*>(operands.scratch);
    const auto scale = static_cast<Real>(problem_.scale);
    if (pairs_) {  // The way back is half as long as the scale allows for.
      gpu_.kernels.map(queue, points / 2 + 1,
                       ArrangePairs<Real>{spectrum, bins_->data(), points, 2 * scale, factors});
    } else {
      gpu_.kernels.map(queue, points, Arrange<Real, Real>{spectrum, bins_->data(), scale, factors});
    }
    convolver_.run(queue, ends_of<Real>(problem_, operands, pairs_ ? 2 : 1), factors,
                   pairs_ ? pairs_->data() : nullptr,
                   static_cast<std::byte*>(operands.scratch) + factor_bytes());
  }

 private:
  [[nodiscard]] std::size_t factor_bytes() const {
    const int points = convolver_.stages().points();
    return aligned_bytes(pairs_ ? 2 * points + 4 : points, sizeof(Complex<Real>));
  }

  /// In the order of their places, so that neighbouring threads use different banks.
  void pair_bins(const Stages& stages) {
    const int points = stages.points();
    std::vector<std::uint16_t> place_of(points);
    for (int place = 0; place < points; ++place)
      place_of[stages.bin_at(place)] = static_cast<std::uint16_t>(place);
    std::vector<int> bins;
    std::vector<BinPair> pairs;
    for (int place = 0; place < points; ++place) {
      const int bin = stages.bin_at(place);
      const BinPair pair{place_of[bin], place_of[(points - bin) % points]};
      if (pair.first > pair.second) continue;
      bins.push_back(bin);
      pairs.push_back(pair);
    }
    bins_ = upload(gpu_.device, bins);
    pairs_ = upload(gpu_.device, pairs);
  }

  Gpu gpu_;
  Problem problem_;
  Convolver<Real> convolver_;
  std::optional<device::Buffer<int>> bins_;
  std::optional<device::Buffer<BinPair>> pairs_;
};

Index largest_prime_factor(Index n) {
  for (Index factor = 2; factor * factor <= n;) {
    n % factor == 0 ? n /= factor : ++factor;
  }
  return n;
}

}  // namespace

/// cuFFT runs at the speed of a copy up to a factor of 31, and at a third of it from 61 on.
bool is_awkward(Index length) {
  return largest_prime_factor(length) > 47;
}

ExecutablePtr by_bluestein(Gpu gpu, const Problem& problem) {
  if (problem.kind != Kind::complex || !has_plain_lines(problem) ||
      !is_awkward(problem.axes[0].length))
    return nullptr;
  const std::optional<Stages> stages = Stages::at_least(
      2 * problem.axes[0].length - 2, 2 * problem.real_bytes(), gpu.kernels.chip_bytes());
  return stages ? make_route<BluesteinRoute>(gpu, problem, *stages) : nullptr;
}

ExecutablePtr by_fused_convolution(Gpu gpu, const Problem& problem) {
  if (!has_plain_lines(problem)) return nullptr;
  const Index width = problem.kind == Kind::real_convolution ? 2 : 1;
  const Index length = problem.axes[0].length;
  for (const Dimension& batch : problem.batch) {
    if (batch.input_stride % width != 0 || batch.output_stride % width != 0) return nullptr;
  }
  const std::optional<Stages> stages =
      Stages::exactly(length / width, 2 * problem.real_bytes(), gpu.kernels.chip_bytes());
  if (!stages || length % width != 0 || (width == 2 && !stages->outer.empty())) return nullptr;
  return make_route<ConvolutionRoute>(gpu, problem, *stages);
}

}  // namespace yoke::fft::gpu
