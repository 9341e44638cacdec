#pragma once

// Fourier, sine and cosine transforms, and convolution, of any length, along any axes of an array.
//
// A plan is a checked description of the work. It never changes, so threads may share one, each
// with a context of its own. A context makes the tables for a plan when it first runs it, and keeps
// them while the plan lives. The arrays' types set the precision.
//
// A call has finished when it returns. It writes the output's elements and nothing else. The output
// may be the input itself; any other overlap is an `InputError`. NaN and infinity propagate.

#include <complex>
#include <concepts>
#include <cstdint>
#include <memory>
#include <vector>

#include "yoke/context.hpp"
#include "yoke/export.hpp"
#include "yoke/matrix_view.hpp"

namespace yoke {

template <class T>
concept FftElement = std::same_as<T, float> || std::same_as<T, std::complex<float>> ||
                     std::same_as<T, double> || std::same_as<T, std::complex<double>>;

/// Each is the function of `scipy.fft` that is named beside it.
enum class FftKind : std::uint8_t {
  forward,       ///< fftn: X[k] = sum of x[j] exp(-2 pi i j k / n)
  inverse,       ///< ifftn
  real_forward,  ///< rfftn: the last of the axes has n / 2 + 1 complex outputs
  real_inverse,  ///< irfftn: the last of the axes has n / 2 + 1 complex inputs
  dct2,          ///< dctn of type 2: X[k] = 2 sum of x[j] cos(pi (2 j + 1) k / 2 n)
  dct3,          ///< dctn of type 3, which undoes type 2 up to a factor of 2 n
  // Types 1 and 4 undo themselves, and `dst3` undoes `dst2`.
  dct1,  ///< dctn of type 1: the transform of the even extension, of length 2 (n - 1)
  dct4,  ///< dctn of type 4: X[k] = 2 sum of x[j] cos(pi (2 j + 1) (2 k + 1) / 4 n)
  dst1,  ///< dstn of type 1: X[k] = 2 sum of x[j] sin(pi (j + 1) (k + 1) / (n + 1))
  dst2,  ///< dstn of type 2: X[k] = 2 sum of x[j] sin(pi (2 j + 1) (k + 1) / 2 n)
  dst3,  ///< dstn of type 3
  dst4,  ///< dstn of type 4: as `dct4`, with sines
};

/// Which direction is divided by n, as in NumPy; `ortho` divides both by sqrt(n). Sine and
/// cosine transforms count as forward ones of length 2 n, but 2 (n - 1) for `dct1` and 2 (n + 1)
/// for `dst1`, and `ortho` makes them orthogonal.
enum class FftNorm : std::uint8_t { backward, ortho, forward };

/// The arrays that a plan works on. Dimensions that are not among the axes form the batch.
struct FftLayout {
  /// Of the signal: for a real transform, of the real array.
  std::vector<std::int64_t> shape;
  /// Negative ones count from the end. Empty means all.
  std::vector<int> axes = {};
  /// Positive, and in each array's own elements. Empty means row-major, with no gaps.
  ///
  /// In place, both must be the same. For a real transform, both must then be 1 along the last of
  /// the axes, and the real array's other strides twice the complex one's.
  std::vector<std::int64_t> input_strides = {};
  std::vector<std::int64_t> output_strides = {};
};

namespace fft {

/// For the library's own use: a type-erased `FftElement`.
struct Element {
  bool is_double = false;
  bool is_complex = false;
};

template <FftElement T>
inline constexpr Element element_of{
    std::same_as<T, double> || std::same_as<T, std::complex<double>>, !std::floating_point<T>};

class Transform;
class Convolution;

}  // namespace fft

class YOKE_API FftPlan {
 public:
  /// Throws `InputError` for a bad layout.
  FftPlan(FftKind kind, const FftLayout& layout, FftNorm norm = FftNorm::backward);

  [[nodiscard]] std::vector<std::int64_t> output_shape() const;

  /// Both arrays are in `memory`. Throws `InputError` if their types do not suit the kind.
  template <FftElement Input, FftElement Output>
  void execute(Context& context, const Input* input, Output* output,
               Memory memory = Memory::host) const {
    run(context, input, fft::element_of<Input>, output, fft::element_of<Output>, memory);
  }

 private:
  void run(Context& context, const void* input, fft::Element input_element, void* output,
           fft::Element output_element, Memory memory) const;

  std::shared_ptr<const fft::Transform> transform_;
};

/// Which of the sums y[k] = sum of filter[j] x[k - j] are wanted, for n samples and m taps.
enum class ConvolutionMode : std::uint8_t {
  circular,  ///< n, with k - j taken modulo n; m is at most n
  full,      ///< all n + m - 1, with zeros around the signal
  same,      ///< n of those, from k = (m - 1) / 2
  valid,     ///< the n - m + 1 that need no zeros; m is at most n
};

/// Convolves each signal of a batch with one filter.
class YOKE_API ConvolutionPlan {
 public:
  /// `filter_shape` has a length for each of the layout's axes, in their order.
  /// Throws `InputError` for a bad layout or shape.
  ConvolutionPlan(ConvolutionMode mode, const FftLayout& layout,
                  const std::vector<std::int64_t>& filter_shape);

  [[nodiscard]] std::vector<std::int64_t> output_shape() const;

  /// All three arrays are in `memory`. The filter is row-major, with no gaps.
  template <FftElement T>
  void execute(Context& context, const T* input, const T* filter, T* output,
               Memory memory = Memory::host) const {
    run(context, input, filter, output, fft::element_of<T>, memory);
  }

 private:
  void run(Context& context, const void* input, const void* filter, void* output,
           fft::Element element, Memory memory) const;

  std::shared_ptr<const fft::Convolution> convolution_;
};

}  // namespace yoke
