#pragma once

#include <complex>

#include "fft/cpu/roots.hpp"

namespace yoke::fft::gpu {

/// exp(-2 pi i k / n), for any k from 0 on.
class RootsOfUnity {
 public:
  explicit RootsOfUnity(Index n) : n_(n), roots_(n, -1) {}

  std::complex<double> operator()(Index k) const {
    const auto [cosine, sine] = roots_.power<double>(k % n_);
    return {cosine, sine};
  }

 private:
  Index n_;
  cpu::Roots roots_;
};

}  // namespace yoke::fft::gpu
