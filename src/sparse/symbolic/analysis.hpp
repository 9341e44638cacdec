#pragma once

#include <memory>
#include <optional>

#include "cholesky/matrix.hpp"
#include "cholesky/symbolic.hpp"
#include "device/context_state.hpp"
#include "yoke/cholesky.hpp"

namespace yoke::cholesky {

/// From a caller's pattern to a plan and a device: all that does not depend on the scalar type, but
/// for its size.
class Analysis {
 public:
  struct Scalar {
    Index bytes;
    double flops;  ///< that one of its multiply-adds costs, as a share of a double's
  };

  Analysis(ContextState& context, const PatternView& view, Memory memory,
           const CholeskyOptions& options, Scalar scalar);
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;
  ~Analysis() = default;

  /// The caller's pattern, and that of the matrix which is factored. They differ for A A'.
  [[nodiscard]] const Pattern& given() const { return given_; }
  [[nodiscard]] const Pattern& system() const { return normal_ ? normal_->pattern() : given_; }
  [[nodiscard]] const NormalProduct* normal() const { return normal_.get(); }
  [[nodiscard]] bool upper() const { return upper_; }

  /// The system's pattern, by rows too. Only residuals need that, so it is built on first use.
  [[nodiscard]] Triangle triangle(ContextState& context) const;

  /// Whether there are entries off the diagonal, and all are in the triangle that is ignored.
  [[nodiscard]] bool ignores_all_coupling() const { return ignores_all_coupling_; }

  [[nodiscard]] const Symbolic& symbolic() const { return symbolic_; }
  [[nodiscard]] const CholeskyAnalysis& summary() const { return summary_; }
  [[nodiscard]] device::Device& device() const { return *device_; }
  [[nodiscard]] const std::string& reason() const { return reason_; }

 private:
  void order_and_plan(ContextState& context, const CholeskyOptions& options, Scalar scalar);

  Pattern given_;
  std::unique_ptr<NormalProduct> normal_;
  bool upper_;
  bool ignores_all_coupling_ = false;
  mutable std::optional<transpose::Mirror> mirror_;
  Symbolic symbolic_;
  CholeskyAnalysis summary_;
  device::Device* device_ = nullptr;
  std::string reason_;
};

/// A copy on the host of a pattern in the memory of `gpu`. Throws `InputError` if it is malformed.
Pattern download_pattern(ContextState& context, device::Device& gpu, const PatternView& view);

}  // namespace yoke::cholesky
