#pragma once

// One rank's part in the rounds of quality-threshold clustering.

#include <memory>

#include "suite/harness.hpp"
#include "suite/qtc/problem.hpp"

namespace yoke::suite::joint {

struct Candidate {
  int size = 0;
  int seed = 0;

  [[nodiscard]] bool beats(const Candidate& other) const {
    return size != other.size ? size > other.size : seed < other.seed;
  }
};

/// A bit for each point.
using Members = std::vector<std::uint32_t>;

/// The candidates that grow from some of the seeds, and the labels of all the points.
class Candidates {
 public:
  virtual ~Candidates() = default;

  /// Frees every point, and makes every candidate stale.
  virtual void start() = 0;
  virtual void grow_stale() = 0;

  /// Of size 0 if no seed is left.
  [[nodiscard]] virtual Candidate largest() = 0;

  /// `members` must start with all bits clear.
  virtual void get_members(int seed, Members& members) = 0;

  /// Makes any rank's candidate the next cluster. Local candidates that lose a member to it become
  /// stale.
  virtual void take(Candidate winner, const Members& members) = 0;

  virtual void bring_back_labels() = 0;
};

// The arguments must outlive these.
std::unique_ptr<Candidates> candidates_on_cpu(Harness& harness, const qtc::Problem& problem,
                                              std::span<const int> seeds,
                                              const Data<std::int32_t>& labels);
std::unique_ptr<Candidates> candidates_on_device(Harness& harness, const qtc::Problem& problem,
                                                 std::span<const int> seeds,
                                                 const Data<std::int32_t>& labels);

}  // namespace yoke::suite::joint
