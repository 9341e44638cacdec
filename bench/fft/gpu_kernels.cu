#include <cmath>

#include "core/split_mix.hpp"
#include "device/cuda/map.cuh"
#include "gpu_kernels.hpp"

namespace yoke::bench {
namespace {

template <class Real>
struct Fill {
  Real* numbers;
  unsigned seed;

  __device__ void operator()(Index k) const {
    const std::uint64_t bits = split_mix(std::uint64_t{seed} << 40, k);
    numbers[k] = static_cast<Real>(static_cast<double>(bits >> 11) * 0x1p-53 - 0.5);
  }
};

/// An item is 16 bytes, with which this runs at the speed of a copy.
template <class Real>
struct Multiply {
  static constexpr int numbers = 16 / sizeof(Real);
  struct alignas(16) Item {
    Real parts[numbers];
  };

  Item* spectra;
  const Real* filter;
  unsigned bins;
  Real scale;

  __device__ void operator()(Index k) const {
    Item item = spectra[k];
    for (int i = 0; i < numbers; i += 2) {
      const Real* const h = filter + 2 * (static_cast<unsigned>(k * numbers + i) / 2 % bins);
      const Real re = scale * item.parts[i];
      const Real im = scale * item.parts[i + 1];
      item.parts[i] = re * h[0] - im * h[1];
      item.parts[i + 1] = re * h[1] + im * h[0];
    }
    spectra[k] = item;
  }
};

__device__ double2 squares;

constexpr Index summing_threads = 1 << 17;

template <class Real>
struct SumSquares {
  const Real* a;
  const Real* b;
  double scale;
  Index count;

  __device__ void operator()(Index first) const {
    double2 sums{};
    for (Index k = first; k < count; k += summing_threads) {
      sums.x += (scale * a[k] - b[k]) * (scale * a[k] - b[k]);
      sums.y += double{b[k]} * b[k];
    }
    atomicAdd(&squares.x, sums.x);
    atomicAdd(&squares.y, sums.y);
  }
};

}  // namespace

template <class Real>
void fill_at_random(Real* numbers, Index count, unsigned seed) {
  cuda::map_items(nullptr, count, Fill<Real>{numbers, seed});
}

template <class Real>
void multiply_spectra(Real* spectra, const Real* filter, int bins, Index count, Real scale) {
  using Item = typename Multiply<Real>::Item;
  cuda::map_items(
      nullptr, ceil_div(2 * count, Multiply<Real>::numbers),
      Multiply<Real>{reinterpret_cast<Item*>(spectra), filter, static_cast<unsigned>(bins), scale});
}

template <class Real>
double relative_distance(const Real* a, const Real* b, double scale, Index count) {
  double2 sums{};
  cuda::check(cudaMemcpyToSymbol(squares, &sums, sizeof(sums)), "start a comparison");
  cuda::map_items(nullptr, summing_threads, SumSquares<Real>{a, b, scale, count});
  cuda::check(cudaMemcpyFromSymbol(&sums, squares, sizeof(sums)), "compare two results");
  return std::sqrt(sums.x / sums.y);
}

template void fill_at_random(float*, Index, unsigned);
template void fill_at_random(double*, Index, unsigned);
template void multiply_spectra(float*, const float*, int, Index, float);
template void multiply_spectra(double*, const double*, int, Index, double);
template double relative_distance(const float*, const float*, double, Index);
template double relative_distance(const double*, const double*, double, Index);

}  // namespace yoke::bench
