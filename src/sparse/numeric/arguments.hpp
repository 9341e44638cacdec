#pragma once

#include <functional>
#include <optional>

#include "cholesky/analysis.hpp"
#include "cholesky/engine.hpp"

namespace yoke::cholesky {

/// Checks the arrays that a caller gives to a solver, and brings them to the host for the work that
/// is done there. Each check throws `InputError`.
template <class T>
class Arguments {
 public:
  Arguments(ContextState& context, const Analysis& analysis)
      : context_(context), analysis_(analysis) {}

  /// That `a` has the analyzed pattern. An `engine`, if given, compares one that is on its device.
  void check_pattern(const SparseView<T>& a, Engine<T>* engine) const;

  /// That the triangle which is read stands for a Hermitian matrix, and for the one that is meant.
  void check_values(const SparseView<T>& a) const;

  [[nodiscard]] BasicMatrix<T> right_hand_side(MatrixView<T> b) const;

  /// Of a matrix that has the factor's rows, but need not have the analyzed pattern.
  [[nodiscard]] Pattern host_pattern(const SparseView<T>& a) const;

  /// The caller's own, or else a copy in `storage`.
  const T* host_values(const SparseView<T>& a, Index entries, std::vector<T>& storage) const;

  /// Calls `work` with `b` on the host: itself, or a copy that then replaces it.
  void on_host(BasicMatrix<T> b, Memory memory,
               const std::function<void(BasicMatrix<T>)>& work) const;

 private:
  void admit(const void* array, Memory memory) const;
  void check_triangle(const SparseView<T>& a) const;
  [[nodiscard]] Vertex first_complex_diagonal(const SparseView<Complex>& a) const;
  void transfer(const device::Copy& copy) const;

  ContextState& context_;
  const Analysis& analysis_;
};

}  // namespace yoke::cholesky
