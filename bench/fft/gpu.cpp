// compare-fft-gpu rough|smooth|convolution [--seed N] [SHAPE...]: batches of about 2^27 points that
// are on the GPU, out of place, beside cuFFT, as a Markdown table of ratios. A shape is like 1009
// or 4096x4096. Our inverses are scaled, and cuFFT's are not. Our results must agree with its.

#include "../gpu.hpp"

#include <cufftXt.h>

#include <fmt/ranges.h>
#include <sstream>

#include "../cholesky/standard_set.hpp"
#include "device/context_state.hpp"
#include "gpu_kernels.hpp"
#include "gpu_shapes.hpp"

namespace yoke::bench {
namespace {

constexpr Index all_points = Index{1} << 27;
constexpr int calls = 9;

void require(cufftResult status) {
  if (status != CUFFT_SUCCESS)
    throw DeviceError(fmt::format("cuFFT failed with status {}", static_cast<int>(status)));
}

template <class Real>
class Cufft {
 public:
  Cufft(Lengths lengths, Index batch, bool has_real_input = false, bool has_real_output = false) {
    constexpr cudaDataType real = sizeof(Real) == 4 ? CUDA_R_32F : CUDA_R_64F;
    constexpr cudaDataType complex = sizeof(Real) == 4 ? CUDA_C_32F : CUDA_C_64F;
    std::size_t scratch = 0;
    require(cufftCreate(&plan_));
    require(cufftXtMakePlanMany(plan_, static_cast<int>(lengths.size()), lengths.data(), nullptr, 1,
                                0, has_real_input ? real : complex, nullptr, 1, 0,
                                has_real_output ? real : complex, batch, &scratch, complex));
  }
  ~Cufft() { cufftDestroy(plan_); }
  Cufft(const Cufft&) = delete;
  Cufft& operator=(const Cufft&) = delete;

  void operator()(Real* from, Real* to, int sign = CUFFT_FORWARD) const {
    require(cufftXtExec(plan_, from, to, sign));
  }

 private:
  cufftHandle plan_ = 0;
};

struct Timing {
  double ratio = 0;
  double gigabytes_per_second = 0;  ///< ours, of one read and one write
  double plan_seconds = 0;
};

template <class Real>
class Comparison {
 public:
  explicit Comparison(Context& context) : context_(context), gpu_(context.state().place({})) {
    fill_at_random(input_.data(), input_.size(), 1);
    fill_at_random(filter_.data(), filter_.size(), 2);
  }

  Timing transform(const Lengths& lengths, FftKind kind) {
    const Index points = std::reduce(lengths.begin(), lengths.end(), 1LL, std::multiplies());
    const Index batch = std::max<Index>(all_points / points, 1);
    FftLayout layout{{batch}};
    for (const Index length : lengths) {
      layout.axes.push_back(static_cast<int>(layout.shape.size()));
      layout.shape.push_back(length);
    }
    const FftPlan plan(kind, layout);
    const bool is_from_reals = kind == FftKind::real_forward;
    const bool is_to_reals = kind == FftKind::real_inverse;
    const bool is_inverse = kind == FftKind::inverse || is_to_reals;
    const Index bins =
        is_from_reals || is_to_reals ? points / lengths.back() * (lengths.back() / 2 + 1) : points;
    Real* const input = is_to_reals ? spectra_.data() : input_.data();
    if (is_to_reals) Cufft<Real>(lengths, batch, true)(input_.data(), input);
    const auto own = [&] {
      if (is_from_reals)
        return plan.execute(context_, input, complex(ours_.data()), Memory::device);
      if (is_to_reals) return plan.execute(context_, complex(input), ours_.data(), Memory::device);
      plan.execute(context_, complex(input), complex(ours_.data()), Memory::device);
    };
    const Cufft<Real> peer(lengths, batch, is_from_reals, is_to_reals);
    const auto numbers = [&](bool is_real) { return batch * (is_real ? points : 2 * bins); };
    return time(
        {numbers(is_from_reals), numbers(is_to_reals), is_inverse ? real_product(points) : 1}, own,
        [&] { peer(input, theirs_.data(), is_inverse ? CUFFT_INVERSE : CUFFT_FORWARD); });
  }

  /// Both sides transform the filter in every call.
  Timing convolve(int n, bool is_real) {
    const Index batch = all_points / n * (is_real ? 2 : 1);
    const int bins = is_real ? n / 2 + 1 : n;
    const ConvolutionPlan plan(ConvolutionMode::circular, {{batch, n}, {1}}, {n});
    const Cufft<Real> single({n}, 1, is_real);
    const Cufft<Real> forward({n}, batch, is_real);
    const Cufft<Real> backward({n}, batch, false, is_real);
    const OnGpu<Real> spectrum(gpu_, 2 * Index{bins});
    const auto own = [&] {
      is_real ? plan.execute(context_, input_.data(), filter_.data(), ours_.data(), Memory::device)
              : plan.execute(context_, complex(input_.data()), complex(filter_.data()),
                             complex(ours_.data()), Memory::device);
    };
    const Index numbers = all_points / n * n * 2;
    return time({numbers, numbers, 1}, own, [&] {
      single(filter_.data(), spectrum.data());
      forward(input_.data(), spectra_.data());
      multiply_spectra(spectra_.data(), spectrum.data(), bins, bins * batch,
                       1 / static_cast<Real>(n));
      backward(spectra_.data(), theirs_.data(), CUFFT_INVERSE);
    });
  }

 private:
  struct Sizes {
    Index inputs;  ///< real numbers
    Index outputs;
    double peer_scale;  ///< the peer's result over ours
  };

  static std::complex<Real>* complex(Real* numbers) {
    return reinterpret_cast<std::complex<Real>*>(numbers);
  }

  /// Ours goes first, since cuFFT's real inverse may overwrite its input.
  template <class Own, class Peer>
  Timing time(Sizes sizes, Own own, Peer peer) {
    synchronize();
    context_.clear_ledger();
    own();
    Timing timing;
    for (const Step& step : context_.ledger()) {
      if (step.name == "plan") timing.plan_seconds += step.seconds;
    }
    const double seconds = median_gpu_seconds(calls, own);
    peer();
    if (!(relative_distance(ours_.data(), theirs_.data(), sizes.peer_scale, sizes.outputs) <
          20 * std::numeric_limits<Real>::epsilon())) {
      throw NumericalError("the results differ");
    }
    timing.ratio = median_gpu_seconds(calls, peer) / seconds;
    timing.gigabytes_per_second =
        real_product(1e-9, sizes.inputs + sizes.outputs, sizeof(Real)) / seconds;
    return timing;
  }

  Context& context_;
  device::Device& gpu_;
  OnGpu<Real> input_{gpu_, 2 * all_points};
  OnGpu<Real> ours_{gpu_, 2 * all_points};
  OnGpu<Real> theirs_{gpu_, 2 * all_points};
  OnGpu<Real> spectra_{gpu_, 3 * all_points};
  OnGpu<Real> filter_{gpu_, Index{1} << 24};
};

Lengths parse_shape(const std::string& shape) {
  Lengths lengths;
  std::istringstream text(shape);
  for (std::string length; std::getline(text, length, 'x');) lengths.push_back(std::stoll(length));
  return lengths;
}

std::vector<Lengths> shapes_for(const std::string& what, std::span<const std::string> arguments) {
  std::uint64_t seed = 1;
  if (arguments.size() == 2 && arguments[0] == "--seed") {
    seed = std::stoull(arguments[1]);
  } else if (!arguments.empty()) {
    std::vector<Lengths> shapes(arguments.size());
    std::ranges::transform(arguments, shapes.begin(), parse_shape);
    return shapes;
  }
  ShapeGenerator generator(seed, all_points);
  if (what == "convolution") return generator.convolutions();
  return what == "rough" ? generator.rough() : generator.smooth();
}

std::string summary(std::span<const double> ratios) {
  double logarithms = 0;
  for (const double ratio : ratios) logarithms += std::log(ratio);
  return fmt::format("{:.2f}; {:.2f}", std::exp(logarithms / real_product(ratios.size())),
                     std::ranges::min(ratios));
}

void run(const std::string& what, const std::vector<std::string>& arguments) {
  if (what != "rough" && what != "smooth" && what != "convolution")
    throw InputError("usage: compare-fft-gpu rough|smooth|convolution [--seed N | SHAPE...]");
  using Column = std::pair<const char*, FftKind>;
  std::vector<Column> columns;
  if (what != "smooth")  // which would be cuFFT on both sides
    columns = {{"forward", FftKind::forward}, {"real", FftKind::real_forward}};
  if (what != "convolution") {
    columns.insert(columns.end(),
                   {{"inverse", FftKind::inverse}, {"real inverse", FftKind::real_inverse}});
  }
  Context context({.device = "cuda"});
  Comparison<float> in_float(context);
  Comparison<double> in_double(context);

  std::string heads;
  for (const auto& [name, kind] : columns)
    heads += fmt::format(" {0}, float | {0}, double |", name);
  fmt::print("| shape |{} GB/s of the first | longest plan, s |\n|---|{}|\n", heads,
             fmt::join(std::vector<std::string>(2 * columns.size() + 2, "--:"), "|"));
  std::vector<std::vector<double>> ratios(2 * columns.size());
  for (const Lengths& shape : shapes_for(what, arguments)) {
    std::vector<Timing> row;
    for (const auto& [name, kind] : columns) {
      const auto time = [&, kind = kind](auto& comparison) {
        return what == "convolution"
                   ? comparison.convolve(static_cast<int>(shape[0]), kind == FftKind::real_forward)
                   : comparison.transform(shape, kind);
      };
      row.insert(row.end(), {time(in_float), time(in_double)});
    }
    fmt::print("| {} |", fmt::join(shape, " x "));
    for (std::size_t k = 0; k < row.size(); ++k)
      fmt::print(" {:.2f} |", ratios[k].emplace_back(row[k].ratio));
    fmt::print(" {:.0f} | {:.1f} |\n", row[0].gigabytes_per_second,
               std::ranges::max(row, {}, &Timing::plan_seconds).plan_seconds);
  }
  std::vector<double> all;
  fmt::print("| mean; worst |");
  for (const std::vector<double>& column : ratios) {
    fmt::print(" {} |", summary(column));
    all.insert(all.end(), column.begin(), column.end());
  }
  fmt::print(" | |\n\nMean and worst of all: {}\n", summary(all));
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  return yoke::bench::guarded(
      [&] { yoke::bench::run(argc > 1 ? argv[1] : "", {argv + std::min(argc, 2), argv + argc}); });
}
