#pragma once

#include <array>
#include <vector>

#include "bsde/formula/operations.hpp"
#include "bsde/sampling/job.hpp"

namespace yoke::bsde::cpu {

/// The inner loops of formulas and of sampling, compiled for one instruction set.
struct VectorUnit {
  const char* name;

  /// For each `Op`. The result may replace an operand.
  std::array<void (*)(int count, const double* a, const double* b, const double* c, double* result),
             op_count>
      operations;
  double (*reduce)(Op op, int count, const double* values);
  /// `count` must be even.
  void (*draw_normals)(Stream stream, int count, double* normals);
};

/// The instruction sets that this CPU can run, the best first.
const std::vector<VectorUnit>& vector_units();

}  // namespace yoke::bsde::cpu
