#pragma once

// Our own circular convolution of lines: on chip, after at most two stages in the device's memory.

#include <complex>
#include <numbers>
#include <optional>
#include <vector>

#include "device/buffer.hpp"
#include "fft/gpu/routes.hpp"

namespace yoke::fft::gpu {

/// The radices of a length, in the order of the forward stages.
struct Stages {
  std::vector<int> outer;
  std::vector<int> on_chip;

  /// The cheapest of at least `points`, or of exactly so many.
  static std::optional<Stages> at_least(Index points, Index point_bytes, Index chip_bytes);
  static std::optional<Stages> exactly(Index points, Index point_bytes, Index chip_bytes);

  [[nodiscard]] int chip_points() const;
  [[nodiscard]] int points() const;

  /// The bin that the forward stages leave at a place.
  [[nodiscard]] int bin_at(int place) const;

  /// The bins in the order of `Convolution::spectrum`.
  [[nodiscard]] std::vector<int> arrangement() const;
};

/// exp(-2 pi i k / n), correctly rounded but for rare cases.
template <class Real>
Complex<Real> root_of_unity(Index k, Index n) {
  const std::complex<long double> root =
      std::polar(1.0L, -2 * std::numbers::pi_v<long double> * (k % n) / n);
  return {static_cast<Real>(root.real()), static_cast<Real>(root.imag())};
}

inline void wait_for(device::Queue& queue) {
  const device::EventPtr done = queue.record();
  while (!done->wait_for(std::chrono::milliseconds(100))) continue;
}

/// A table that is on the device when this returns.
template <class Item>
device::Buffer<Item> upload(device::Device& device, const std::vector<Item>& items) {
  device::Buffer<Item> table(device, std::ssize(items));
  device::Queue& queue = device.queue(device::Priority::high);
  queue.copy(device::Copy::array(items.data(), table.data(), std::ssize(items)));
  wait_for(queue);
  return table;
}

template <class Real>
class Convolver {
 public:
  Convolver(Gpu gpu, Stages stages, Index lines);

  [[nodiscard]] const Stages& stages() const { return stages_; }
  [[nodiscard]] std::size_t scratch_bytes() const;

  /// `spectrum` and `pairs` are as in `Convolution`. With pairs there are no outer stages.
  void run(device::Queue& queue, Ends<Real> ends, const Complex<Real>* spectrum,
           const BinPair* pairs, void* scratch) const;

 private:
  /// Convolves `lines` of `points`, from an outer stage on.
  void descend(device::Queue& queue, std::size_t stage, int points, Convolution<Real> work,
               Complex<Real>* parts) const;

  Gpu gpu_;
  Stages stages_;
  Index lines_;
  Index lines_at_once_;
  device::Buffer<Complex<Real>> twiddles_;
};

extern template class Convolver<float>;
extern template class Convolver<double>;

}  // namespace yoke::fft::gpu
