#pragma once

#include <optional>
#include <span>
#include <vector>

#include "bsde/equation/equation.hpp"
#include "bsde/equation/program.hpp"
#include "device/buffer.hpp"
#include "device/context_state.hpp"

namespace yoke::bsde {

/// The formulas of an equation of one dimension, evaluated on a device for the host.
class Formulas {
 public:
  Formulas(ContextState& context, device::Device& device, const Equation& equation);

  /// `points` holds all x, and for the driver then all y and all z.
  void evaluate(Function function, double time, std::span<const double> points,
                std::span<double> values);

  /// Raises each value to the obstacle at its x, at each of those times.
  void raise_to_obstacle(std::span<const double> times, std::span<const double> x,
                         std::span<double> values);

  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  void evaluate_on_gpu(Job job, std::span<const double> points, std::span<double> values);

  ContextState& context_;
  device::Device& device_;
  const Equation& equation_;
  std::shared_ptr<Program> program_;
  std::vector<double> obstacle_;
  double seconds_ = 0;
  Index capacity_ = 0;
  std::optional<device::Buffer<double>> buffer_;
};

}  // namespace yoke::bsde
