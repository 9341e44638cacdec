// compare-pardiso [INPUT...]: indefinite and unsymmetric systems on the CPU beside MKL's PARDISO.
//
// MKL is loaded from the loader's path when the program runs, so that it does not become yoke's
// BLAS.

#include <dlfcn.h>

#include <array>

#include "comparison.hpp"

namespace yoke::bench {
namespace {

template <class Signature>
Signature& mkl_function(const char* name) {
  static void* const library = [] {
    setenv("MKL_THREADING_LAYER", "GNU", 0);  // the OpenMP that yoke uses
    return dlopen("libmkl_rt.so.3", RTLD_NOW | RTLD_LOCAL);
  }();
  if (library == nullptr)
    throw ResourceError("libmkl_rt.so.3 is not on the loader's path; `pip install mkl` has it");
  return *reinterpret_cast<Signature*>(dlsym(library, name));
}

/// Its options are numbered from 1 in the manual, and from 0 here.
class Pardiso final : public Contender {
 public:
  Pardiso(const GeneralSystem& system, bool matches)
      : system_(system),
        type_(system.is_complex ? (system.is_symmetric ? 6 : 13) : (system.is_symmetric ? -2 : 11)),
        b_(system.b),
        x_(b_.size()) {
    mkl_function<void(void*, const int*, int*)>("pardisoinit")(handle_.data(), &type_,
                                                               options_.data());
    options_[1] = 3;                                // parallel nested dissection
    options_[10] = options_[12] = matches ? 1 : 0;  // scaling and matching
    options_[23] = matches ? 0 : 1;  // the two-level factorization, which has neither
    options_[34] = 1;                // indices count from 0
    run(12);
  }
  ~Pardiso() override { call(-1); }
  Pardiso(const Pardiso&) = delete;
  Pardiso& operator=(const Pardiso&) = delete;

  void refactor() override { run(22); }
  void solve(int refinements) override {
    options_[7] = refinements;
    run(33);
  }
  std::vector<double> answer() override { return x_; }
  double factor_entries() override { return options_[17]; }
  std::optional<Index> negative_eigenvalues() override {
    return type_ == -2 ? std::optional<Index>(options_[22]) : std::nullopt;
  }

 private:
  int call(int phase) {
    using Ints = const int*;
    using Signature = void(void*, Ints, Ints, Ints, Ints, Ints, const void*, Ints, Ints, int*, Ints,
                           int*, Ints, void*, void*, int*);
    const int one = 1;
    const int silent = 0;
    const auto n = static_cast<int>(system_.n);
    const Compressed& a = system_.by_rows;
    int error = 0;
    mkl_function<Signature>("pardiso")(
        handle_.data(), &one, &one, &type_, &phase, &n, a.values.data(), a.starts.data(),
        a.indices.data(), nullptr, &one, options_.data(), &silent, b_.data(), x_.data(), &error);
    return error;
  }

  void run(int phase) {
    if (const int error = call(phase); error != 0)
      throw NumericalError(fmt::format("error {}", error));
  }

  const GeneralSystem& system_;
  int type_;
  std::array<void*, 64> handle_{};
  std::array<int, 64> options_{};
  std::vector<double> b_;
  std::vector<double> x_;
};

std::string mkl_version() {
  std::array<char, 200> text{};
  mkl_function<void(char*, int)>("MKL_Get_Version_String")(text.data(), text.size() - 1);
  return text.data();
}

std::vector<MakeContender> pardiso_settings(const GeneralSystem& system) {
  return {[&] { return std::make_unique<Pardiso>(system, true); },
          [&] { return std::make_unique<Pardiso>(system, false); }};
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  namespace bench = yoke::bench;
  return bench::guarded([&] {
    bench::compare_on_cpu(std::span(argv, argc).subspan(1),
                          "the PARDISO of " + bench::mkl_version(), bench::pardiso_settings);
  });
}
