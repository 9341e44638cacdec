// compare-mumps [INPUT...]: indefinite and unsymmetric systems on the CPU beside MUMPS, with one
// process on all threads.
//
// MUMPS is loaded when the program runs, and bound to its own libblas.so.3 and liblapack.so.3. They
// must thread by OpenMP as it does, or the two pools compete for the cores. MKL's are the quickest.

#include <dlfcn.h>
#include <dmumps_c.h>
#include <zmumps_c.h>

#include "comparison.hpp"

namespace yoke::bench {
namespace {

template <class State>
using Driver = void(State*);

template <class State>
Driver<State>& load_driver(const char* file, const char* name) {
  setenv("MKL_THREADING_LAYER", "GNU", 0);
  void* const library = dlopen(file, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
  if (library == nullptr) throw ResourceError(dlerror());
  return *reinterpret_cast<Driver<State>*>(dlsym(library, name));
}

/// Its controls and results are numbered from 1 in the manual, and from 0 here.
template <class State>
class Mumps final : public Contender {
 public:
  Mumps(Driver<State>& driver, const GeneralSystem& system, int ordering)
      : driver_(driver), system_(system), values_(system.by_columns.values) {
    constexpr int whole_communicator = -987654;
    state_.comm_fortran = whole_communicator;
    state_.par = 1;
    state_.sym = system.is_symmetric ? 2 : 0;
    run(-1);
    for (int col = 0; col < system.n; ++col)
      cols_.resize(system.by_columns.starts[col + 1], col + 1);
    for (const int row : system.by_columns.indices) rows_.push_back(row + 1);
    state_.n = static_cast<int>(system.n);
    state_.nnz = std::ssize(rows_);
    state_.irn = rows_.data();
    state_.jcn = cols_.data();
    state_.a = reinterpret_cast<decltype(state_.a)>(values_.data());
    std::fill_n(state_.icntl, 4, 0);  // no output
    state_.icntl[6] = ordering;
    state_.icntl[13] = 200;  // percent more workspace, for delayed pivots
    run(4);
  }
  ~Mumps() override {
    state_.job = -2;
    driver_(&state_);
  }
  Mumps(const Mumps&) = delete;
  Mumps& operator=(const Mumps&) = delete;

  void refactor() override { run(2); }
  void solve(int refinements) override {
    x_ = system_.b;
    state_.rhs = reinterpret_cast<decltype(state_.rhs)>(x_.data());
    state_.icntl[9] = -refinements;  // exactly so many
    run(3);
  }
  std::vector<double> answer() override { return x_; }

  /// A negative count is in millions.
  double factor_entries() override { return state_.infog[28] * (state_.infog[28] < 0 ? -1e6 : 1); }
  std::optional<Index> negative_eigenvalues() override {
    return system_.is_symmetric && !system_.is_complex ? std::optional<Index>(state_.infog[11])
                                                       : std::nullopt;
  }

 private:
  void run(int job) {
    state_.job = job;
    driver_(&state_);
    if (state_.infog[0] < 0) throw NumericalError(fmt::format("error {}", state_.infog[0]));
  }

  Driver<State>& driver_;
  const GeneralSystem& system_;
  State state_{};
  std::vector<int> rows_;
  std::vector<int> cols_;
  std::vector<double> values_;
  std::vector<double> x_;
};

/// METIS, and for a small matrix also the ordering that MUMPS chooses.
std::vector<MakeContender> mumps_settings(const GeneralSystem& system) {
  static auto& real = load_driver<DMUMPS_STRUC_C>(MUMPS_REAL_LIBRARY, "dmumps_c");
  static auto& complex = load_driver<ZMUMPS_STRUC_C>(MUMPS_COMPLEX_LIBRARY, "zmumps_c");
  const auto with_ordering = [&system](int ordering) -> MakeContender {
    return [&system, ordering]() -> std::unique_ptr<Contender> {
      if (system.is_complex)
        return std::make_unique<Mumps<ZMUMPS_STRUC_C>>(complex, system, ordering);
      return std::make_unique<Mumps<DMUMPS_STRUC_C>>(real, system, ordering);
    };
  };
  constexpr int metis = 5;
  constexpr int automatic = 7;
  if (system.n > 100'000) return {with_ordering(metis)};
  return {with_ordering(metis), with_ordering(automatic)};
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  namespace bench = yoke::bench;
  return bench::guarded([&] {
    bench::compare_on_cpu(std::span(argv, argc).subspan(1), "MUMPS " MUMPS_VERSION,
                          bench::mumps_settings);
  });
}
