#pragma once

#include "suite/harness.hpp"
#include "suite/qtc/problem.hpp"

namespace yoke::suite::qtc {

/// The launches of kernels.cl, and the arrays that they work on.
class Kernels {
 public:
  struct Progress {
    std::int32_t stale_count, clusters, winner;
  };

  Kernels(Harness& harness, const Problem& problem, Data<std::int32_t> output);

  void start() const;
  void grow() const;
  /// And then finds the candidates that went stale.
  void take_largest() const;

  Index count;
  Data<std::uint32_t> points;
  Data<std::int32_t> labels;
  Data<std::uint32_t> rows;
  Data<std::int32_t> sizes;
  Data<std::int32_t> stale;
  Data<Progress> progress;

 private:
  [[nodiscard]] device::Grid for_each_point() const { return {ceil_div(count, team_), team_}; }

  Harness& harness_;
  int team_;
  device::Program& program_;
};

}  // namespace yoke::suite::qtc
