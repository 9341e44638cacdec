// compare-fft-gpu transforms|convolution|real-convolution [SHAPE...]: batches of about 2^27 complex
// points that are on the GPU, out of place, beside cuFFT, as a Markdown table. A shape is like 1009
// or 4096x4096. Rates are GB/s of one read and one write. Our results must agree with cuFFT's.

#include "../gpu.hpp"

#include <cufftXt.h>

#include <sstream>

#include "../cholesky/standard_set.hpp"
#include "device/context_state.hpp"
#include "gpu_kernels.hpp"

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
  Cufft(std::vector<long long> lengths, Index batch, bool has_real_input = false,
        bool has_real_output = false) {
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
  double own = 0;  ///< GB/s
  double peer = 0;
  std::string engine;
};

template <class Real>
class Comparison {
 public:
  explicit Comparison(Context& context) : context_(context), gpu_(context.state().place({})) {
    fill_at_random(input_.data(), input_.size(), 1);
    fill_at_random(filter_.data(), filter_.size(), 2);
  }

  Timing transform(const std::vector<long long>& lengths) {
    const Index points = std::reduce(lengths.begin(), lengths.end(), 1LL, std::multiplies());
    FftLayout layout{{all_points / points}};
    for (const Index length : lengths) {
      layout.axes.push_back(static_cast<int>(layout.shape.size()));
      layout.shape.push_back(length);
    }
    const FftPlan plan(FftKind::forward, layout);
    const Cufft<Real> peer(lengths, layout.shape[0]);
    return time(
        2 * points * layout.shape[0],
        [&] { plan.execute(context_, complex(input_), complex(ours_), Memory::device); },
        [&] { peer(input_.data(), theirs_.data()); });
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
    const OnGpu<Real> spectra(gpu_, 2 * batch * bins + 2);
    const auto own = [&] {
      is_real ? plan.execute(context_, input_.data(), filter_.data(), ours_.data(), Memory::device)
              : plan.execute(context_, complex(input_), complex(filter_), complex(ours_),
                             Memory::device);
    };
    return time(all_points / n * n * 2, own, [&] {
      single(filter_.data(), spectrum.data());
      forward(input_.data(), spectra.data());
      multiply_spectra(spectra.data(), spectrum.data(), bins, bins * batch,
                       1 / static_cast<Real>(n));
      backward(spectra.data(), theirs_.data(), CUFFT_INVERSE);
    });
  }

 private:
  static std::complex<Real>* complex(const OnGpu<Real>& numbers) {
    return reinterpret_cast<std::complex<Real>*>(numbers.data());
  }

  template <class Own, class Peer>
  Timing time(Index numbers, Own own, Peer peer) {
    const double gigabytes = real_product(2e-9, numbers, sizeof(Real));
    Timing timing{.peer = gigabytes / median_gpu_seconds(calls, peer)};
    context_.clear_ledger();
    timing.own = gigabytes / median_gpu_seconds(calls, own);
    timing.engine = context_.ledger().back().name;
    if (!(relative_distance(ours_.data(), theirs_.data(), numbers) <
          20 * std::numeric_limits<Real>::epsilon())) {
      throw NumericalError("the results differ");
    }
    return timing;
  }

  Context& context_;
  device::Device& gpu_;
  OnGpu<Real> input_{gpu_, 2 * all_points};
  OnGpu<Real> ours_{gpu_, 2 * all_points};
  OnGpu<Real> theirs_{gpu_, 2 * all_points};
  OnGpu<Real> filter_{gpu_, Index{1} << 24};
};

std::vector<long long> parse_shape(const std::string& shape) {
  std::vector<long long> lengths;
  std::istringstream text(shape);
  for (std::string length; std::getline(text, length, 'x');) lengths.push_back(std::stoll(length));
  return lengths;
}

void run(const std::string& what, std::vector<std::string> shapes) {
  const bool is_transform = what == "transforms";
  if (!is_transform && what != "convolution" && what != "real-convolution") {
    throw InputError("usage: compare-fft-gpu transforms|convolution|real-convolution [SHAPE...]");
  }
  if (shapes.empty() && !is_transform) shapes = {"256", "512", "1024", "2048", "4096"};
  if (shapes.empty()) {
    shapes = {"127",  "1009",  "4099",  "65537",   "512",      "1000",      "4096",
              "6000", "16384", "65536", "1048576", "16777216", "4096x4096", "512x512x512"};
  }
  Context context({.device = "cuda"});
  Comparison<float> in_float(context);
  Comparison<double> in_double(context);
  fmt::print(
      "| shape | engine | float | cuFFT | ratio | double | cuFFT | ratio "
      "|\n|---|---|--:|--:|--:|--:|--:|--:|\n");
  for (const std::string& shape : shapes) {
    const auto time = [&](auto& comparison) {
      return is_transform ? comparison.transform(parse_shape(shape))
                          : comparison.convolve(std::stoi(shape), what != "convolution");
    };
    const Timing a = time(in_float);
    const Timing b = time(in_double);
    fmt::print("| {} | {} | {:.0f} | {:.0f} | {:.2f} | {:.0f} | {:.0f} | {:.2f} |\n", shape,
               b.engine, a.own, a.peer, a.own / a.peer, b.own, b.peer, b.own / b.peer);
  }
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  return yoke::bench::guarded(
      [&] { yoke::bench::run(argc > 1 ? argv[1] : "", {argv + std::min(argc, 2), argv + argc}); });
}
