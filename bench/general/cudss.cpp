// compare-cudss-general [INPUT...]: indefinite and unsymmetric systems beside cuDSS.
//
// From the matrix to the answer, the arrays start and end on the host, and yoke chooses its device.
// For a refactorization and a solve they are on the GPU; but below 1e9 flops yoke's stay on the
// host, and it chooses again.

#include "../cudss.hpp"

#include <array>

#include "comparison.hpp"
#include "device/context_state.hpp"

namespace yoke::bench {
namespace {

class CudssSolver final : public Contender {
 public:
  CudssSolver(const CudssHandle& handle, device::Device& gpu, const GeneralSystem& system,
              const std::function<void(Cudss&)>& configure)
      : arrays_(gpu, system.by_rows.starts, system.by_rows.indices, system.by_rows.values,
                system.b),
        cudss_(handle, arrays_, system.is_symmetric ? CUDSS_MTYPE_SYMMETRIC : CUDSS_MTYPE_GENERAL),
        has_inertia_(system.is_symmetric && !system.is_complex) {
    configure(cudss_);
    cudss_.run(CUDSS_PHASE_ANALYSIS);
    cudss_.run(CUDSS_PHASE_FACTORIZATION);
  }

  void refactor() override { cudss_.run(CUDSS_PHASE_REFACTORIZATION); }
  void solve(int refinements) override {
    cudss_.set(CUDSS_CONFIG_IR_N_STEPS, refinements);
    cudss_.run(CUDSS_PHASE_SOLVE);
  }
  std::vector<double> answer() override { return arrays_.x.download(); }
  double factor_entries() override {
    return static_cast<double>(cudss_.get<std::int64_t>(CUDSS_DATA_LU_NNZ));
  }
  std::optional<Index> negative_eigenvalues() override {
    if (!has_inertia_) return std::nullopt;
    return cudss_.get<std::array<int, 2>>(CUDSS_DATA_INERTIA)[1];
  }

 private:
  SystemOnGpu arrays_;
  Cudss cudss_;
  bool has_inertia_;
};

/// Its defaults; no matching; and its safest pivoting, which for LU is too slow for a large matrix.
std::vector<MakeContender> cudss_settings(const CudssHandle& handle, device::Device& gpu,
                                          const GeneralSystem& system) {
  std::vector<MakeContender> settings;
  const auto add = [&](const std::function<void(Cudss&)>& configure) {
    settings.emplace_back(
        [&, configure] { return std::make_unique<CudssSolver>(handle, gpu, system, configure); });
  };
  add([](Cudss&) {});
  add([](Cudss& cudss) { cudss.set(CUDSS_CONFIG_MATCHING_ALG, CUDSS_MATCHING_ALG_NONE); });
  if (system.is_symmetric) {
    add([](Cudss& cudss) {
      cudss.set(CUDSS_CONFIG_MATCHING_ALG, CUDSS_MATCHING_ALG_MAX_DIAG_PRODUCT);
      cudss.set(CUDSS_CONFIG_PIVOT_TYPE, CUDSS_PIVOT_BUNCH_KAUFMAN);
    });
  } else if (system.n < 10'000) {
    add([](Cudss& cudss) {
      cudss.set(CUDSS_CONFIG_REORDERING_ALG, CUDSS_REORDERING_ALG_BTF_COLAMD);
    });
  }
  return settings;
}

template <class T>
class OwnSolverOnGpu final : public OwnSolver<T> {
 public:
  OwnSolverOnGpu(Context& context, const GeneralSystem& system, const SystemOnGpu& arrays)
      : OwnSolver<T>(context, system,
                     {system.n, system.n, arrays.starts.data(), arrays.indices.data(),
                      reinterpret_cast<const T*>(arrays.values.data()), Memory::device}),
        arrays_(arrays) {}

  void solve(int /*refinements*/) override {
    arrays_.copy_b_to_x();
    this->solver.solve({.data = reinterpret_cast<T*>(arrays_.x.data()),
                        .rows = arrays_.n(),
                        .cols = 1,
                        .memory = Memory::device});
  }
  std::vector<double> answer() override { return arrays_.x.download(); }

 private:
  const SystemOnGpu& arrays_;
};

struct OwnTiming {
  Timing timing;
  double flops = 0;
  std::string device;
};

constexpr double many_flops = 1e9;

template <class T>
OwnTiming time_own(Context& context, device::Device& gpu, const GeneralSystem& system) {
  OwnTiming own;
  const auto from_host = [&] {
    auto made = std::make_unique<OwnSolver<T>>(context, system);
    own.flops = made->solver.analysis().factor_flops;
    own.device = context.last_device().id;
    return made;
  };
  own.timing = time_solver(system, from_host, true);
  if (own.flops < many_flops) return own;
  const Compressed& a = system.by_columns;
  const SystemOnGpu arrays(gpu, a.starts, a.indices, a.values, system.b);
  own.timing.repeated =
      time_solver(
          system, [&] { return std::make_unique<OwnSolverOnGpu<T>>(context, system, arrays); },
          true)
          .repeated;
  return own;
}

void compare(std::span<char*> arguments) {
  Context context;
  device::Device& gpu = context.state().place({.flops = 1e15});
  if (gpu.info().is_host()) throw DeviceError("there is no GPU to compare on");
  const CudssHandle handle;
  const auto time_both = [&](const GeneralSystem& system) {
    const OwnTiming own =
        (system.is_complex ? time_own<Complex> : time_own<double>)(context, gpu, system);
    return std::pair(own,
                     own.timing.failure.empty()
                         ? time_peer(system, own.timing, cudss_settings(handle, gpu, system), true)
                         : Timing{});
  };
  time_both(GeneralSystem("gallery:stokes,grid=20"));  // to load all kernels

  fmt::print(
      "{} and {} threads, against cuDSS {}.{}.{}. Times are in ms.\n\n"
      "| matrix | flops | device | matrix to answer | cuDSS | ratio | refactor and solve | cuDSS | "
      "ratio |\n"
      "|---|--:|---|--:|--:|--:|--:|--:|--:|\n",
      gpu.info().name, default_thread_count(), CUDSS_VERSION_MAJOR, CUDSS_VERSION_MINOR,
      CUDSS_VERSION_PATCH);
  GeometricMean whole;
  GeometricMean large;
  GeometricMean small;
  for (const std::string& name : general_inputs(arguments)) {
    const GeneralSystem system(name);
    const auto [own, peer] = time_both(system);
    const Timing& times = own.timing;
    if (!times.failure.empty()) {
      fmt::print("| {} | | | {} | | | | | |\n", system.name, times.failure);
      continue;
    }
    fmt::print("| {} | {:.0e} | {} | ", system.name, own.flops, own.device);
    if (!peer.failure.empty()) {
      fmt::print("{:.2f} | {} | | {:.2f} | | |\n", 1e3 * times.whole, peer.failure,
                 1e3 * times.repeated);
    } else {
      fmt::print(
          "{} | {} |\n", ratio_cells(times.whole, peer.whole, whole),
          ratio_cells(times.repeated, peer.repeated, own.flops < many_flops ? small : large));
    }
  }
  fmt::print("| geometric mean | | | | | {:.2f} | | | {:.2f} from 1e9 flops, {:.2f} below |\n",
             whole.value(), large.value(), small.value());
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  namespace bench = yoke::bench;
  return bench::guarded([&] { bench::compare(std::span(argv, argc).subspan(1)); });
}
