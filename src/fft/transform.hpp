#pragma once

#include <memory>
#include <vector>

#include "device/context_state.hpp"
#include "fft/repeats.hpp"
#include "fft/strided.hpp"
#include "yoke/fft.hpp"

namespace yoke::fft {

/// The implementation of an `FftPlan`. It must be owned by a `std::shared_ptr`.
class Transform : public std::enable_shared_from_this<Transform> {
 public:
  Transform(FftKind kind, const FftLayout& layout, FftNorm norm);

  [[nodiscard]] const Shape& output_shape() const { return output_.shape; }

  void run(ContextState& context, const void* input, Element input_element, void* output,
           Element output_element, Memory memory) const;

  template <FftElement Input, FftElement Output>
  void run(ContextState& context, const Input* input, Output* output,
           Memory memory = Memory::host) const {
    run(context, input, element_of<Input>, output, element_of<Output>, memory);
  }

 private:
  void require_elements(Element input, Element output) const;
  void require_in_place_layout() const;
  void run_anew(ContextState& context, Repeats::Key key, const Operands& arrays,
                Memory memory) const;

  std::uint64_t number_;
  Shape shape_;
  std::vector<int> axes_;
  Strided input_;
  Strided output_;
  Problem problem_;  ///< on the caller's arrays
  /// The real numbers from each array's first to its last; 0 if the output is empty.
  Index input_reals_ = 0;
  Index output_reals_ = 0;
};

}  // namespace yoke::fft
