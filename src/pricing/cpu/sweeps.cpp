#include "pricing/cpu/sweeps.hpp"

#include <array>

#include "pricing/sweep.hpp"

namespace yoke::pricing::cpu {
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

  void exponentiate(int count, double factor, double* row) const {
    unit_->exponentiate(count, factor, row);
  }

  void resample(int count, const Resampling& from, double* row) const {
    unit_->resample(count, from, row);
  }

  void add_magnitude(int nodes, const double* base, const double* d,
                     std::span<const WeightedRow> sums) const {
    for (const auto& [row, weight] : sums) unit_->add_magnitude(nodes, base, weight, d, row);
  }

  void reflect(int nodes, const Obstacle& obstacle, const double* level, double* value,
               double* gain) const {
    unit_->reflect(nodes, obstacle, level, value, gain);
  }

  void step_american(int nodes, const Stencil<3>& stencil, double charge, const double* payoff,
                     const double* from, double* to) const {
    unit_->step_american(nodes, stencil, charge, payoff, from, to);
  }

  void correct_kinks(int nodes, const double* d, std::span<const WeightedRow> sums) const {
    unit_->correct_kinks_of_rows(nodes, d, sums);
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
  alignas(64) std::array<double, max_workspace_size> workspace;
  return pricing::sweep(terms, task, VectorTeam(unit), workspace.data());
}

}  // namespace yoke::pricing::cpu
