#pragma once

// One pass over memory. A block reads a tile of lines, transforms or convolves each in shared
// memory, and writes them. The host lists the phases, and the butterflies of each. So this code
// serves every length, and it is quicker when it is compiled for one `PassForm`. The host compiles
// it too, so that tests can run it anywhere.
//
// Decimation in frequency leaves a spectrum with its digits reversed, and decimation in time takes
// it so. Thus every stage works in place, and only the writes of a plain transform reorder. A
// convolution's way back is a forward transform of the conjugate, with the same twiddles.

#include "fft/gpu/side.hpp"

namespace yoke::fft::gpu {

// Offsets within a line stay in 32 bits, which take half the registers.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)

/// Of the kernel that takes any form, and of those that are compiled for one.
constexpr int max_general_radix = 16;
constexpr int max_radix = 32;

/// One butterfly, or one pair of bins. Each of its numbers is below 2^15.
class alignas(8) Task {
 public:
  Task() = default;
  constexpr Task(int line, int index, int offset, int mirror)
      : in_array_(index << 16 | line), on_chip_(mirror << 16 | offset) {}

  /// Within the tile.
  [[nodiscard]] constexpr int line() const { return in_array_ & 0xffff; }
  /// Of its first point within the line, and of its twiddles.
  [[nodiscard]] constexpr int index() const { return in_array_ >> 16; }
  /// Of its first point in shared memory, and of a pair's second.
  [[nodiscard]] constexpr int offset() const { return on_chip_ & 0xffff; }
  [[nodiscard]] constexpr int mirror() const { return on_chip_ >> 16; }

 private:
  int in_array_ = 0;
  int on_chip_ = 0;
};

/// Tasks that do not depend on each other. Each does what is asked for here, in this order.
struct Phase {
  static constexpr int pairs = 0;

  int radix = pairs;
  int first_task = 0;
  int tasks = 0;
  int offset_step = 0;  ///< between a butterfly's points
  int index_step = 0;
  int first_twiddle = 0;

  bool reads_input = false;
  bool twiddles_before = false;
  bool filters = false;  ///< the transform is multiplied, conjugated and transformed again
  bool twiddles_after = false;
  bool writes_output = false;
};

struct PassForm {
  static constexpr int max_phases = 13;

  SideForm input;
  SideForm output;
  int inners = 1;  ///< lines are counted with `Line::inner` running fastest
  int parts = 1;
  int points = 0;        ///< of a line on chip
  int filter_pitch = 0;  ///< between the filters of two parts
  int pair_length = 0;   ///< bins k and `pair_length` - k are a pair

  int tile_lines = 0;
  int threads = 0;
  int lines_ahead = 0;  ///< a block prefetches lines that are so much later, unless this is 0
  int phase_count = 0;
  Phase phases[max_phases];
};

struct PassData {
  SideData input;
  SideData output;
  int lines = 0;
  const Task* tasks = nullptr;
  const void* twiddles = nullptr;
  const void* filter = nullptr;  ///< a convolution's spectrum, in order
  /// Four rows with a column for each pair. Its bins a and b become f0 a + f1 conj(b) and
  /// f2 b + f3 conj(a).
  const void* pair_factors = nullptr;
};

constexpr Line line_of(const PassForm& form, unsigned number) {
  const unsigned rest = number / form.inners;
  return {static_cast<int>(number % form.inners), static_cast<int>(rest % form.parts),
          static_cast<int>(rest / form.parts)};
}

template <class Real>
class TaskRunner {
 public:
  YOKE_HOST_DEVICE TaskRunner(const PassForm& form, const PassData& data, const Phase& phase,
                              Task task, int first_line, Complex<Real>* shared)
      : form_(form),
        data_(data),
        phase_(phase),
        task_(task),
        line_(first_line + (form.tile_lines == 1 ? 0 : task.line())),
        shared_(shared) {}

  /// For the phase's radix.
  template <int Radix>
  YOKE_HOST_DEVICE void run() const {
    if (form_.tile_lines > 1 && line_ >= data_.lines) return;
    if constexpr (Radix == Phase::pairs) {
      pair();
    } else {
      butterfly<Radix>();
    }
  }

  /// For a radix of at most this.
  template <int Radix>
  YOKE_HOST_DEVICE void run_up_to() const {
    if constexpr (Radix < 2) {
      run<Phase::pairs>();
    } else {
      phase_.radix == Radix ? run<Radix>() : run_up_to<Radix - 1>();
    }
  }

 private:
  [[nodiscard]] YOKE_HOST_DEVICE Points<Real> input(int first) const {
    return {form_.input, data_.input, line_of(form_, line_), first, phase_.index_step};
  }
  [[nodiscard]] YOKE_HOST_DEVICE Points<Real> output(int first) const {
    return {form_.output, data_.output, line_of(form_, line_), first, phase_.index_step};
  }
  [[nodiscard]] YOKE_HOST_DEVICE const Complex<Real>* own_entry(const void* table) const {
    return static_cast<const Complex<Real>*>(table) + task_.index();
  }

  template <int N>
  YOKE_HOST_DEVICE void butterfly() const {
    Complex<Real>* const own = shared_ + task_.offset();
    const Complex<Real>* const twiddles = own_entry(data_.twiddles) + phase_.first_twiddle;
    Complex<Real> x[N];
    if (phase_.reads_input) {
      input(task_.index()).load(x);
    } else {
      YOKE_UNROLL
      for (int k = 0; k < N; ++k) x[k] = own[k * phase_.offset_step];
      if (phase_.twiddles_before) twiddle(x, twiddles, phase_.index_step);
    }
    transform(x);
    if (phase_.filters) {
      filter(x);
    } else if (phase_.twiddles_after) {
      twiddle(x, twiddles, phase_.index_step);
    }
    if (phase_.writes_output) return output(task_.index()).store(x);
    YOKE_UNROLL
    for (int k = 0; k < N; ++k) own[k * phase_.offset_step] = x[k];
  }

  /// In Rader's algorithm sample 0 stays out of the convolution, as the point after its last. Added
  /// to bin 0, it is added to every result, and the sum of all samples is the transform's bin 0.
  template <int N>
  YOKE_HOST_DEVICE void filter(Complex<Real> (&x)[N]) const {
    const Complex<Real>* const bins =
        own_entry(data_.filter) + line_of(form_, line_).part * form_.filter_pitch;
    const Complex<Real> sum = x[0];
    YOKE_UNROLL
    for (int k = 0; k < N; ++k) x[k] = conj(x[k] * bins[k * phase_.index_step]);
    if (form_.input.has_order && task_.index() == 0) {
      const Complex<Real> first = input(form_.points).load_first();
      output(form_.points).store_first(conj(first + sum));
      x[0] = x[0] + conj(first);
    }
    transform(x);
  }

  YOKE_HOST_DEVICE void pair() const {
    const auto f = [&](int row) {
      return own_entry(data_.pair_factors)[row * (form_.pair_length / 2 + 1)];
    };
    const Complex<Real> a = shared_[task_.offset()];
    const Complex<Real> b = shared_[task_.mirror()];
    const Complex<Real> first = f(0) * a + f(1) * conj(b);
    const Complex<Real> second = f(2) * b + f(3) * conj(a);
    if (phase_.writes_output) {
      output(task_.index()).store_first(first);
      output(form_.pair_length - task_.index()).store_first(second);
    } else {
      shared_[task_.offset()] = conj(first);
      shared_[task_.mirror()] = conj(second);
    }
  }

  const PassForm& form_;
  const PassData& data_;
  const Phase& phase_;
  Task task_;
  int line_;
  Complex<Real>* shared_;
};

// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

}  // namespace yoke::fft::gpu
