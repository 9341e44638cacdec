#pragma once

#include <memory>
#include <vector>

#include "device/context_state.hpp"
#include "fft/strided.hpp"
#include "yoke/fft.hpp"

namespace yoke::fft {

class Job;

/// The implementation of a `ConvolutionPlan`. It must be owned by a `std::shared_ptr`.
///
/// Engines know only circular convolution. The other modes pad the signal with so many zeros that
/// no sum which is wanted wraps round, and cut the output from the result.
class Convolution : public std::enable_shared_from_this<Convolution> {
 public:
  Convolution(ConvolutionMode mode, const FftLayout& layout, const Shape& filter_shape);

  [[nodiscard]] const Shape& output_shape() const { return output_.shape; }

  void run(ContextState& context, const void* input, const void* filter, void* output,
           Element element, Memory memory) const;

  template <FftElement T>
  void run(ContextState& context, const T* input, const T* filter, T* output,
           Memory memory = Memory::host) const {
    run(context, input, filter, output, element_of<T>, memory);
  }

 private:
  struct Arrays {
    const void* input;
    const void* filter;
    void* output;
    Memory memory;
  };

  void check(const Arrays& arrays, Index element_bytes) const;
  [[nodiscard]] Problem filter_problem(const Problem& problem, const Strided& signal,
                                       const Strided& filter) const;
  void run(Job& job, Problem problem, const Arrays& arrays) const;

  std::vector<int> axes_;
  Strided input_;
  Strided filter_;  ///< with the length 1 in the batch's dimensions
  Strided output_;
  Shape period_;  ///< the shape of the padded signal
  Shape first_;   ///< where the output starts in it
};

}  // namespace yoke::fft
