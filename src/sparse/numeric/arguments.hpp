#pragma once

#include <functional>
#include <optional>

#include "sparse/numeric/engine.hpp"
#include "sparse/numeric/placed_analysis.hpp"
#include "sparse/numeric/system_matrix.hpp"

namespace yoke::sparse {

/// Checks the arrays that a caller gives to a solver, and brings them to the host for the work that
/// is done there. Each check throws `InputError`.
template <class T>
class Arguments {
 public:
  Arguments(ContextState& context, const PlacedAnalysis& placed)
      : context_(context),
        analysis_(*placed.analysis),
        device_(*placed.device),
        reason_(placed.reason) {}

  /// Checks that `a` has the analyzed pattern. An `engine`, if given, compares one that is on its
  /// device.
  void check_pattern(const SparseView<T>& a, Engine<T>* engine) const;

  /// Checks that the diagonal is real, and that the off-diagonal entries are not all in the ignored
  /// triangle.
  void check_values(const SparseView<T>& a) const;

  [[nodiscard]] MatrixView<T> right_hand_side(MatrixView<T> b) const;

  /// Of a matrix that has the factor's rows, but need not have the analyzed pattern.
  [[nodiscard]] Pattern host_pattern(const SparseView<T>& a) const;

  /// The caller's array if it is on the host, or else a copy in `storage`.
  const T* host_values(const SparseView<T>& a, Index entries, std::vector<T>& storage) const;

  /// Calls `work` with `b` on the host: itself, or a copy that then replaces it.
  void on_host(MatrixView<T> b, Memory memory,
               const std::function<void(MatrixView<T>)>& work) const;

 private:
  void admit(const void* array, Memory memory) const;
  void check_triangle(const SparseView<T>& a) const;
  [[nodiscard]] Vertex first_complex_diagonal(const SparseView<Complex>& a) const;
  void transfer(const device::Copy& copy) const;

  ContextState& context_;
  const Analysis& analysis_;
  device::Device& device_;
  std::string reason_;
};

}  // namespace yoke::sparse
