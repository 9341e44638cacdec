// compare-pardiso [INPUT...]: indefinite and unsymmetric systems on the CPU beside MKL's PARDISO.

#include "comparison.hpp"
#include "mkl_pardiso.hpp"

namespace yoke::bench {
namespace {

class Pardiso final : public Contender {
 public:
  Pardiso(const GeneralSystem& system, bool matches)
      : type_(system.is_complex ? (system.is_symmetric ? 6 : 13) : (system.is_symmetric ? -2 : 11)),
        peer_({type_, static_cast<int>(system.n), system.by_rows.starts.data(),
               system.by_rows.indices.data(), system.by_rows.values.data()}),
        b_(system.b),
        x_(b_.size()) {
    peer_.options[10] = peer_.options[12] = matches ? 1 : 0;  // scaling and matching
    peer_.options[23] = matches ? 0 : 1;  // the two-level factorization, which has neither
    peer_.run(12);
  }

  void refactor() override { peer_.run(22); }
  void solve(int refinements) override {
    peer_.options[7] = refinements;
    peer_.run(33, b_.data(), x_.data());
  }
  std::vector<double> answer() override { return x_; }
  double factor_entries() override { return peer_.options[17]; }
  std::optional<Index> negative_eigenvalues() override {
    return type_ == -2 ? std::optional<Index>(peer_.options[22]) : std::nullopt;
  }

 private:
  int type_;
  MklPardiso peer_;
  std::vector<double> b_;
  std::vector<double> x_;
};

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
