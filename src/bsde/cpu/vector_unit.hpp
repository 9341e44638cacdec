#pragma once

#include <array>
#include <vector>

#include "bsde/formula/operations.hpp"
#include "bsde/sampling/job.hpp"

namespace yoke::bsde::cpu {

struct Row;

/// The inner loops of formulas and of sampling, compiled for one instruction set.
struct VectorUnit {
  const char* name;

  /// For each `Op`. The result may replace an operand.
  std::array<void (*)(int count, const double* a, const double* b, const double* c, double* result),
             op_count>
      operations;
  /// The same for whole rows, without the loop's overhead.
  std::array<void (*)(const Row& a, const Row& b, const Row& c, Row& result), op_count>
      row_operations;
  double (*reduce)(Op op, int count, const double* values);
  /// `count` must be even.
  void (*draw_normals)(Stream stream, int count, double* normals);
  /// For each path p, the pair of child `first` + p.
  void (*draw_pairs)(Stream stream, std::int64_t first, Row& cosines, Row& sines);

  /// `bsde::evaluate_network` for each path.
  void (*evaluate_network)(const Network& network, int count, const Row* features, Row* slopes,
                           Row& value);
  /// The derivatives of value + dot(slopes, changes) in the linear part, and then in each unit's
  /// weight and input, `stride` rows apart. The changes follow the features.
  void (*differentiate_network)(const Network& network, int count, const Row* features,
                                Row* derivatives, int stride);
};

/// The instruction sets that this CPU can run, the best first.
const std::vector<VectorUnit>& vector_units();

}  // namespace yoke::bsde::cpu
