#include "yoke/fft.hpp"

#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "module.hpp"
#include "shared_context.hpp"

namespace yoke::python {
namespace {

using Lengths = std::vector<std::int64_t>;

void transform(const FftPlan& plan, SharedContext& shared, Stream stream, const Input& x,
               const Output& y) {
  shared.call(stream, [&](Context& context) {
    with_scalar_of(x, [&]<class X>(X) {
      with_scalar_of(y, [&]<class Y>(Y) {
        plan.execute(context, data_of<const X>(x), data_of<Y>(y), memory_of(x));
      });
    });
  });
}

void convolve(const ConvolutionPlan& plan, SharedContext& shared, Stream stream, const Input& x,
              const Input& filter, const Output& y) {
  shared.call(stream, [&](Context& context) {
    with_scalar_of(x, [&]<class T>(T) {
      plan.execute(context, data_of<const T>(x), data_of<const T>(filter), data_of<T>(y),
                   memory_of(x));
    });
  });
}

}  // namespace

void bind_fft(nb::module_& module) {
  nb::enum_<FftKind>(module, "FftKind")
      .value("forward", FftKind::forward)
      .value("inverse", FftKind::inverse)
      .value("real_forward", FftKind::real_forward)
      .value("real_inverse", FftKind::real_inverse)
      .value("dct2", FftKind::dct2)
      .value("dct3", FftKind::dct3)
      .value("dct1", FftKind::dct1)
      .value("dct4", FftKind::dct4)
      .value("dst1", FftKind::dst1)
      .value("dst2", FftKind::dst2)
      .value("dst3", FftKind::dst3)
      .value("dst4", FftKind::dst4);
  nb::enum_<FftNorm>(module, "FftNorm")
      .value("backward", FftNorm::backward)
      .value("ortho", FftNorm::ortho)
      .value("forward", FftNorm::forward);
  nb::enum_<ConvolutionMode>(module, "ConvolutionMode")
      .value("full", ConvolutionMode::full)
      .value("same", ConvolutionMode::same)
      .value("valid", ConvolutionMode::valid)
      .value("circular", ConvolutionMode::circular);

  nb::class_<FftPlan>(module, "FftPlan")
      .def("__init__",
           [](FftPlan* self, FftKind kind, Lengths shape, std::vector<int> axes, Lengths strides,
              FftNorm norm) {
             new (self)
                 FftPlan(kind, {std::move(shape), std::move(axes), std::move(strides)}, norm);
           })
      .def("output_shape", &FftPlan::output_shape)
      .def("execute", transform);
  nb::class_<ConvolutionPlan>(module, "ConvolutionPlan")
      .def("__init__",
           [](ConvolutionPlan* self, ConvolutionMode mode, Lengths shape, std::vector<int> axes,
              Lengths strides, const Lengths& filter_shape) {
             new (self) ConvolutionPlan(
                 mode, {std::move(shape), std::move(axes), std::move(strides)}, filter_shape);
           })
      .def("output_shape", &ConvolutionPlan::output_shape)
      .def("execute", convolve);
}

}  // namespace yoke::python
