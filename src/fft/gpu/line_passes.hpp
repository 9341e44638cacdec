#pragma once

// The passes of each `Method`: what they read and write, and by which factors.

#include "fft/gpu/method.hpp"
#include "fft/gpu/pass_list.hpp"
#include "fft/gpu/roots.hpp"

namespace yoke::fft::gpu {

/// The caller's arrays. Their sides are those of a forward transform of whole lines: a backward one
/// conjugates at both ends.
struct Ends {
  LineProblem line;
  Index outers = 1;
  Index inners = 1;
  Side input;
  Side output;
};

/// If it takes several passes, a real signal's spectrum still needs `Unfold` afterwards.
void add_transform(PassList& passes, const Ends& ends, const Method& method);

/// The filter is given to each `PassList::run`.
void add_convolution(PassList& passes, const Ends& ends, const Method& method);

}  // namespace yoke::fft::gpu
