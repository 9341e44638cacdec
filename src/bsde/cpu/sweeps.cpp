#include "bsde/cpu/sweeps.hpp"

#include <array>

#include "bsde/book/sweep.hpp"

namespace yoke::bsde::cpu {
namespace {

class VectorTeam {
 public:
  explicit VectorTeam(const VectorUnit& unit) : unit_(&unit) {}

  template <class Body>
  void each(int begin, int end, Body body) const {
    for (int j = begin; j < end; ++j) body(j);
  }

  template <int taps>
  void expect(int nodes, const Stencil<taps>& stencil, const double* value, double* mean) const {
    convolve<taps>(nodes, stencil.mean, value, mean);
  }

  template <int taps>
  void expect(int nodes, const Stencil<taps>& stencil, const double* value, const double* forecast,
              double* mean, double* cash) const {
    if (forecast != value) {
      convolve<taps>(nodes, stencil.mean, value, mean);
      convolve<taps>(nodes, stencil.cash, forecast, cash);
    } else if constexpr (taps == gaussian_taps) {
      unit_->convolve_12_twice(nodes, stencil, value, mean, cash);
    } else {
      unit_->convolve_3_twice(nodes, stencil, value, mean, cash);
    }
  }

  void exponentiate(int count, double* row) const {
    unit_->operations[static_cast<int>(Op::exp)](count, row, row, row, row);
  }

  void add_magnitude(int nodes, const double* base, double weight, const double* d,
                     double* sum) const {
    unit_->add_magnitude(nodes, base, weight, d, sum);
  }

  void reflect(int nodes, const Obstacle& obstacle, const double* level, double* value,
               double* gain) const {
    unit_->reflect(nodes, obstacle, level, value, gain);
  }

  void mend_kinks(int nodes, const double* d, double weight, double* sum) const {
    unit_->mend_kinks(nodes, d, weight, sum);
  }

 private:
  template <int taps>
  void convolve(int nodes, const double* weights, const double* from, double* to) const {
    (taps == gaussian_taps ? unit_->convolve_12 : unit_->convolve_3)(nodes, weights, from, to);
  }

  const VectorUnit* unit_;
};

}  // namespace

SweepResult sweep(const VectorUnit& unit, const Terms& terms, Task task) {
  alignas(64) std::array<double, workspace_size(most_nodes)> workspace;
  return bsde::sweep(terms, task, VectorTeam(unit), workspace.data());
}

}  // namespace yoke::bsde::cpu
