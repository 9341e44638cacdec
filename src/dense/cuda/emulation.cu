// Emulated products: cuBLAS multiplies the residues, and the other steps run at the memory's speed.

#include "dense/cuda/emulation.hpp"

#include "device/cuda/status.hpp"
#include "device/cuda/warp.cuh"

namespace yoke::lu::cuda {
namespace {

using yoke::cuda::check;
using yoke::cuda::lane;
using yoke::cuda::narrow;
using yoke::cuda::stream_of;
using yoke::cuda::warp;
using yoke::cuda::warp_size;

constexpr int most_moduli = LuOptions::most_moduli;
constexpr int threads = 256;
constexpr int warps = threads / warp_size;

/// A block takes a line for each lane, and its warps share out the depth.
__global__ void __launch_bounds__(threads)
    measure_lines(ConstMatrix lines, double* norms, int* refusal) {
  __shared__ double squares[warps][warp_size];
  __shared__ std::int64_t exponents[warps][warp_size];
  const Index line = Index{blockIdx.x} * warp_size + lane();
  LineSummary summary;
  if (line < lines.rows) {
#pragma unroll 8
    for (Index k = warp(); k < lines.cols; k += warps) {
      summary.add(lines.data[k * lines.stride + line]);
    }
  }
  squares[warp()][lane()] = summary.squares;
  exponents[warp()][lane()] = summary.exponents;
  __syncthreads();
  if (warp() > 0 || line >= lines.rows) return;
  for (int other = 1; other < warps; ++other) {
    summary.squares += squares[other][lane()];
    summary.exponents += exponents[other][lane()];
  }
  norms[line] = sqrt(summary.squares);
  if (!summary.can_be_emulated(lines.cols)) *refusal = 1;
}

/// Reduces a 64-bit integer without dividing. With 2^63 added it is a sum of bytes times powers of
/// 256, whose residues make it a sum of two dot products, below 2^20.
struct Reduction {
  unsigned p;
  unsigned reciprocal;  ///< 2^32 / p, rounded up
  unsigned powers[2];   ///< 256^k mod p, a byte each
  unsigned offset;      ///< p / 2 - 2^63, mod p

  static Reduction by(unsigned p) {
    Reduction made{p, UINT32_MAX / p + 1, {}, p / 2 + p - static_cast<unsigned>((1ULL << 63) % p)};
    for (unsigned k = 0, power = 1; k < 8; ++k, power = power * 256 % p) {
      made.powers[k / 4] |= power << 8 * (k % 4);
    }
    return made;
  }

  /// The residue from -p / 2 up, in the lowest byte.
  __device__ unsigned operator()(std::uint64_t biased) const {
    const unsigned sum = __dp4a(static_cast<unsigned>(biased >> 32), powers[1],
                                __dp4a(static_cast<unsigned>(biased), powers[0], offset));
    return sum - __umulhi(sum, reciprocal) * p - p / 2;
  }
};

struct Reductions {
  int count;
  double length;
  Reduction each[most_moduli];
};

/// A thread takes 16 entries of a line, and a warp 128 entries of 4 lines. So it reads whole
/// sectors, and writes whole cache lines.
__global__ void __launch_bounds__(threads)
    reduce_lines(const __grid_constant__ Reductions reductions, ConstMatrix lines,
                 const double* norms, Residues residues) {
  constexpr int run = 16;
  static_assert(line_grain == 4 * warps && depth_grain == run * warp_size / 4);
  const Index line = blockIdx.x * line_grain + warp() * Index{4} + lane() % 4;
  const Index first = blockIdx.y * depth_grain + lane() / 4 * Index{run};
  const double scale = line < lines.rows ? scale_to(reductions.length, norms[line]) : 0;
  std::uint64_t biased[run];
#pragma unroll
  for (int k = 0; k < run; ++k) {
    const bool is_inside = line < lines.rows && first + k < lines.cols;
    const double entry = is_inside ? lines.data[(first + k) * lines.stride + line] : 0;
    biased[k] = static_cast<std::uint64_t>(__double2ll_rn(entry * scale)) ^ 1ULL << 63;
  }
  for (int m = 0; m < reductions.count; ++m) {
    const Reduction reduce = reductions.each[m];
    const auto pair = [&](int k) {
      return __byte_perm(reduce(biased[k]), reduce(biased[k + 1]), 0x40);
    };
    const auto four = [&](int k) { return __byte_perm(pair(k), pair(k + 2), 0x5410); };
    *reinterpret_cast<uint4*>(residues.at(m, line, first)) = {four(0), four(4), four(8), four(12)};
  }
}

constexpr int entries_per_thread = 4;

/// A block takes a run of one row.
__global__ void __launch_bounds__(threads)
    reconstruct(const __grid_constant__ Moduli moduli, ResidueProducts products,
                const double* row_norms, const double* column_norms, Matrix c) {
  const Index i = blockIdx.y;
  const Index first = Index{blockIdx.x} * threads * entries_per_thread + threadIdx.x;
  const auto left = static_cast<int>(c.cols - first);
  double* const entries = c.data + i * c.stride + first;
  const auto for_each_entry = [&](auto visit) {
#pragma unroll
    for (int e = 0; e < entries_per_thread; ++e) visit(e, e * threads, e * threads < left);
  };

  double before[entries_per_thread];
  for_each_entry(
      [&](int e, int at, bool is_inside) { before[e] = is_inside ? __ldcs(entries + at) : 0; });
  Fraction fractions[entries_per_thread];
  const std::int32_t* parts = products.at(0, i, first);
#pragma unroll 4
  for (int m = 0; m < moduli.count; ++m, parts += products.step()) {
    for_each_entry([&](int e, int at, bool is_inside) {
      fractions[e].add(moduli.each[m], is_inside ? __ldcs(parts + at) : 0);
    });
  }
  for_each_entry([&](int e, int at, bool is_inside) {
    if (!is_inside) return;
    entries[at] = before[e] - moduli.entry(fractions[e], row_norms[i], column_norms[first + at]);
  });
}

class CudaEmulation final : public EmulationKernels {
 public:
  CudaEmulation(device::Device& device, yoke::cuda::CublasHandles& cublas)
      : device_(device), cublas_(cublas) {}

  void measure(device::Queue& queue, ConstMatrix lines, double* norms, int* refusal) override {
    const device::Current current(device_);
    const auto blocks = static_cast<unsigned>(ceil_div(lines.rows, warp_size));
    measure_lines<<<blocks, threads, 0, stream_of(queue)>>>(lines, norms, refusal);
    check(cudaGetLastError(), "launch the norms of an emulated product");
  }

  void take_residues(device::Queue& queue, const Moduli& moduli, ConstMatrix lines,
                     const double* norms, Residues residues) override {
    const device::Current current(device_);
    Reductions reductions{moduli.count, moduli.length, {}};
    for (int m = 0; m < moduli.count; ++m) reductions.each[m] = Reduction::by(moduli.each[m].p);
    const dim3 blocks(residues.rows / line_grain, residues.cols / depth_grain);
    reduce_lines<<<blocks, threads, 0, stream_of(queue)>>>(reductions, lines, norms, residues);
    check(cudaGetLastError(), "launch the residues of an emulated product");
  }

  void multiply(device::Queue& queue, const Moduli& moduli, Residues a, Residues b,
                ResidueProducts products) override {
    const device::Current current(device_);
    const std::int32_t one = 1;
    const std::int32_t zero = 0;
    const int depth = narrow(a.cols);
    const int cols = narrow(b.rows);
    // cuBLAS stores by columns, so it forms B A'. Its batched product is a sixth slower.
    for (int m = 0; m < moduli.count; ++m) {
      check(cublasGemmEx(cublas_[queue], CUBLAS_OP_T, CUBLAS_OP_N, cols, narrow(a.rows), depth,
                         &one, b.at(m, 0, 0), CUDA_R_8I, depth, a.at(m, 0, 0), CUDA_R_8I, depth,
                         &zero, products.at(m, 0, 0), CUDA_R_32I, cols, CUBLAS_COMPUTE_32I,
                         CUBLAS_GEMM_DEFAULT),
            "multiply residues");
    }
  }

  void subtract_reconstructed(device::Queue& queue, const Moduli& moduli, ResidueProducts products,
                              const double* row_norms, const double* column_norms,
                              Matrix c) override {
    const device::Current current(device_);
    reconstruct<<<dim3(ceil_div(c.cols, Index{threads} * entries_per_thread), c.rows), threads, 0,
                  stream_of(queue)>>>(moduli, products, row_norms, column_norms, c);
    check(cudaGetLastError(), "launch the reconstruction of an emulated product");
  }

 private:
  device::Device& device_;
  yoke::cuda::CublasHandles& cublas_;
};

}  // namespace

std::unique_ptr<EmulationKernels> make_emulation(device::Device& device,
                                                 yoke::cuda::CublasHandles& cublas) {
  return std::make_unique<CudaEmulation>(device, cublas);
}

}  // namespace yoke::lu::cuda
