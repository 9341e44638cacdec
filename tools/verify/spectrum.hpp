#pragma once

#include <vector>

#include "device/context_state.hpp"
#include "io/formats/signal.hpp"
#include "yoke/fft.hpp"

namespace yoke::verify {

/// A Fourier transform of row-major arrays. The layout has all its axes, counted from 0.
struct Fourier {
  FftKind kind = FftKind::forward;
  FftLayout layout;
  FftNorm norm = FftNorm::backward;
};

struct BinCheck {
  Index bins = 0;
  double error = 0;  ///< the greatest, over the norm of that whole transform
  double limit = 0;

  [[nodiscard]] bool passed() const { return error <= limit; }
};

/// Sums a sample of the outputs by their definition, in long double. Throws Cancelled.
BinCheck check_bins(ContextState& context, const Fourier& fourier, const io::Signal& input,
                    const io::Signal& output);

/// The largest relative error, over the rows, in Parseval's identity: output energy = n * input
/// energy.
double parseval_error(const io::Signal& input, const io::Signal& output);

}  // namespace yoke::verify
