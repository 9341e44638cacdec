#include "fft/convolution.hpp"
#include "fft/transform.hpp"
#include "yoke/fft.hpp"

namespace yoke {

FftPlan::FftPlan(FftKind kind, const FftLayout& layout, FftNorm norm)
    : transform_(std::make_shared<fft::Transform>(kind, layout, norm)) {}

std::vector<std::int64_t> FftPlan::output_shape() const {
  return transform_->output_shape();
}

void FftPlan::run(Context& context, const void* input, fft::Element input_element, void* output,
                  fft::Element output_element, Memory memory) const {
  transform_->run(context.state(), input, input_element, output, output_element, memory);
}

ConvolutionPlan::ConvolutionPlan(ConvolutionMode mode, const FftLayout& layout,
                                 const std::vector<std::int64_t>& filter_shape)
    : convolution_(std::make_shared<fft::Convolution>(mode, layout, filter_shape)) {}

std::vector<std::int64_t> ConvolutionPlan::output_shape() const {
  return convolution_->output_shape();
}

void ConvolutionPlan::run(Context& context, const void* input, const void* filter, void* output,
                          fft::Element element, Memory memory) const {
  convolution_->run(context.state(), input, filter, output, element, memory);
}

}  // namespace yoke
