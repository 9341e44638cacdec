#include "verify/spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>

#include "core/parallel.hpp"
#include "core/random.hpp"

namespace yoke::verify {
namespace {

using Exact = std::complex<long double>;

Exact sample_of(const io::Signal& signal, Index k) {
  return {signal.values[k * signal.width()], signal.is_complex ? signal.values[2 * k + 1] : 0};
}

struct Sum {
  Exact value;
  long double energy = 0;  ///< of the terms
};

/// One output of a transform, by its definition.
class DirectSum {
 public:
  DirectSum(const Fourier& fourier, const io::Signal& input, const std::vector<Index>& output_shape,
            Index output)
      : input_(input) {
    const bool is_inverse =
        fourier.kind == FftKind::inverse || fourier.kind == FftKind::real_inverse;
    const std::vector<int>& axes = fourier.layout.axes;
    Index stride = 1;
    for (int d = static_cast<int>(output_shape.size()) - 1; d >= 0; stride *= input.shape[d--]) {
      const Index k = output % output_shape[d];
      output /= output_shape[d];
      if (std::ranges::count(axes, d) == 0) {
        first_ += k * stride;
        continue;
      }
      const Index n = fourier.layout.shape[d];
      Axis axis{n, input.shape[d], stride, is_inverse ? k : n - k,
                fourier.kind == FftKind::real_inverse && d == axes.back()};
      for (Index j = 0; j < std::min(run, axis.count); ++j) axis.phases.push_back(axis.phase(j));
      axes_.insert(axes_.begin(), std::move(axis));
      size_ *= n;
    }
    const bool is_divided = fourier.norm == (is_inverse ? FftNorm::backward : FftNorm::forward);
    divisor_ = fourier.norm == FftNorm::ortho ? std::sqrt(size_) : is_divided ? size_ : 1;
    is_real_ = fourier.kind == FftKind::real_inverse;
  }

  /// How far `found` is from the sum, over the norm that Parseval's theorem gives the transform.
  /// That norm counts as at least `tiny`, below which numbers lose their digits.
  [[nodiscard]] double error_of(Exact found, long double tiny) const {
    const Sum sum = over(0, first_);
    const Exact expected = (is_real_ ? sum.value.real() : sum.value) / divisor_;
    const long double norm = std::max(std::sqrt(sum.energy * size_) / divisor_, tiny * size_);
    return static_cast<double>(std::abs(found - expected) / norm);
  }

 private:
  static constexpr Index run = 1024;  ///< terms that share one evaluation of a sine

  struct Axis {
    Index length;
    Index count;
    Index stride;
    Index frequency;
    bool is_halved;  ///< so that most terms stand for their conjugates too
    std::vector<Exact> phases = {};

    [[nodiscard]] Exact phase(Index j) const {
      const long double turns = std::fmod(static_cast<long double>(j) * frequency, length) / length;
      return std::polar(1.0L, 2 * std::numbers::pi_v<long double> * turns);
    }
  };

  [[nodiscard]] Sum over(std::size_t depth, Index first) const {
    if (depth == axes_.size()) {
      const Exact x = sample_of(input_, first);
      return {x, std::norm(x)};
    }
    const Axis& axis = axes_[depth];
    Sum sum;
    for (Index start = 0; start < axis.count; start += run) {
      Exact part;
      for (Index j = start; j < std::min(start + run, axis.count); ++j) {
        const Sum term = over(depth + 1, first + j * axis.stride);
        const long double weight = axis.is_halved && 2 * j % axis.length != 0 ? 2 : 1;
        part += weight * term.value * axis.phases[j - start];
        sum.energy += weight * term.energy;
      }
      sum.value += start == 0 ? part : part * axis.phase(start);
    }
    return sum;
  }

  const io::Signal& input_;
  std::vector<Axis> axes_;
  Index first_ = 0;
  long double size_ = 1;
  long double divisor_ = 1;
  bool is_real_ = false;
};

}  // namespace

double parseval_error(const io::Signal& input, const io::Signal& output) {
  const Index n = input.shape[1];
  double worst = 0;
  for (Index row = 0; row < input.shape[0]; ++row) {
    long double ratio[2] = {};
    for (Index k = row * n; k < (row + 1) * n; ++k) {
      ratio[0] += std::norm(sample_of(output, k));
      ratio[1] += std::norm(sample_of(input, k)) * n;
    }
    const auto error = static_cast<double>(std::abs(ratio[0] / ratio[1] - 1));
    if (std::isnan(error)) return error;
    worst = std::max(worst, error);
  }
  return worst;
}

BinCheck check_bins(ContextState& context, const Fourier& fourier, const io::Signal& input,
                    const io::Signal& output) {
  const Index bins = std::min<Index>(output.samples(), input.samples() < 1 << 20 ? 32 : 8);
  const bool is_single = output.is_single_precision;
  const long double tiny =
      is_single ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
  std::vector<double> errors(bins);
  const int threads = threads_for(input.samples(), context.host().info().units);
  for_each_task(bins, threads, [&](Index bin, int thread) {
    if (thread == 0)
      context.report({"check", static_cast<double>(bin) / static_cast<double>(bins)});
    const Range part = even_part(output.samples(), bins, bin);
    const Index k = part.begin + SplitMix(bin).below(part.size());
    errors[bin] = DirectSum(fourier, input, output.shape, k).error_of(sample_of(output, k), tiny);
  });
  BinCheck check{.bins = bins, .limit = is_single ? 4e-6 : 8e-15};
  for (const double error : errors) {
    if (std::isnan(error) || error > check.error) check.error = error;
  }
  return check;
}

}  // namespace yoke::verify
