#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "sparse/matrix/sparse_matrix.hpp"

namespace yoke::suite {

/// What to do to one element of every output before it is checked. `bit` is flipped in the
/// device's own memory.
enum class Fault : std::uint8_t { none, shift, nan, bit };

/// A benchmark's problem size, in a unit of its own.
struct Sizes {
  Index smoke = 0;  ///< tiny, and irregular where the benchmark allows it
  std::array<Index, 4> shoc{};
  Index own = 0;
};

struct Settings {
  int size_class = 0;   ///< SHOC's, from 1 to 4; or 0 for our own sizes
  bool smoke = false;   ///< one trial of the smallest problems: the checks count, the rates do not
  bool flushes = true;  ///< the cache, before each trial
  Fault fault = Fault::none;
  double metered_seconds = 0;  ///< for which each route is repeated on the device's energy counter

  std::shared_ptr<const SparseMatrix> matrix;  ///< the user's, for Spmv and BFS
  std::optional<std::string> mechanism;        ///< a file, for S3D
  std::optional<std::string> mnist;            ///< a folder, for NeuralNet

  [[nodiscard]] bool has_own_sizes() const { return !smoke && size_class == 0; }

  [[nodiscard]] Index choose(const Sizes& sizes) const {
    return smoke ? sizes.smoke : size_class > 0 ? sizes.shoc[size_class - 1] : sizes.own;
  }
};

}  // namespace yoke::suite
