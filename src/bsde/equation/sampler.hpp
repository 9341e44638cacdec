#pragma once

#include <span>
#include <vector>

#include "bsde/equation/equation.hpp"
#include "bsde/equation/program.hpp"
#include "bsde/equation/tally.hpp"
#include "device/buffer.hpp"
#include "device/context_state.hpp"

namespace yoke::bsde {

/// An equation of several dimensions on a device.
class Sampler {
 public:
  /// Throws `InputError` if the correlation is not valid.
  Sampler(ContextState& context, device::Device& device, const Equation& equation, Job::Kind kind);

  // These are estimated from the device's properties.
  [[nodiscard]] double steps_per_second() const;
  [[nodiscard]] double seconds_for(double flops) const;

  /// The chunks that a GPU runs at once, or 0 on the host.
  [[nodiscard]] double resident_chunks() const { return resident_chunks_; }

  /// The limit of work for Picard's iteration.
  [[nodiscard]] double step_budget() const { return 20 * steps_per_second(); }

  /// The samples of one step each that are worth drawing in search of a rare payoff.
  [[nodiscard]] double search_budget() const { return std::min(0x1p24, step_budget() / 2); }

  [[nodiscard]] std::span<const double> parameters() const { return parameters_; }

  /// Adds the next samples of `job`, which take `steps_each`, until the tally has `count`.
  /// Throws `NumericalError` if one is not finite.
  void extend(Tally& tally, Job job, double count, double steps_each, const Progress& progress);

  template <class T>
  void copy(const T* from, T* to, Index count, const Progress& progress) {
    queue_.copy(device::Copy::array(from, to, count));
    context_.finish(device_, queue_, progress);
  }

 private:
  /// Runs a job whose `first` and `count` are set, waits for it, and returns its number of chunks.
  int run(Job job, double steps_each, const Progress& progress);

  ContextState& context_;
  device::Device& device_;
  device::Queue& queue_;
  Forward forward_;
  Index max_chunks_;
  double resident_chunks_;
  std::vector<double> parameters_;
  std::vector<double> sums_;
  std::shared_ptr<Program> program_;
  // Declared last, so destroyed first: freeing them waits for the work that uses the members above.
  device::Buffer<double> device_parameters_;
  device::Buffer<double> device_sums_;
};

/// An estimate of what a GPU with that many multiprocessors sets aside for the kernel's stacks.
double stack_bytes(int dimension, Job::Kind kind, int multiprocessors);

/// The cost of one path step, in GEMM-equivalent flops.
inline double flops_per_step(int dimension) {
  return 250.0 * (dimension + 16);
}

/// Rounds `wanted` up to an integer with few significant bits, so that rounding differences between
/// devices seldom change the sample count.
double round_count(double wanted);

}  // namespace yoke::bsde
