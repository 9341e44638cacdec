// The kernels at the width of AVX-512, on any machine.

#include <array>

#include "fft/cpu/kernels-inl.hpp"
#include "fft/example.hpp"

namespace yoke::test {
namespace {

/// Nothing is inlined, which keeps the compiler quick.
template <class T>
struct WidePack {
  using Real = T;
  static constexpr int reals = 64 / sizeof(T);
  static constexpr int width = reals / 2;
  static constexpr fft::cpu::Simd simd{width, true};

  std::array<T, reals> x;

  template <class Lane>
  static WidePack of(Lane lane) {
    WidePack pack{};
    for (int i = 0; i < reals; ++i) pack.x[i] = lane(i);
    return pack;
  }

  [[gnu::noinline]] static WidePack load(const T* from) {
    return of([=](int i) { return from[i]; });
  }
  [[gnu::noinline]] static WidePack load(const T* from, int lanes) {
    return of([=](int i) { return i < 2 * lanes ? from[i] : 0; });
  }
  [[gnu::noinline]] static WidePack repeat(const T* from) {
    return of([=](int i) { return from[i % 2]; });
  }
  [[gnu::noinline]] static WidePack splat(T value) {
    return of([=](int) { return value; });
  }
  [[gnu::noinline]] static void transpose(WidePack* square) {
    for (int row = 0; row < width; ++row) {
      for (int i = 0; i < 2 * row; ++i)
        std::swap(square[row].x[i], square[i / 2].x[2 * row + i % 2]);
    }
  }

  [[gnu::noinline]] void store(T* to) const { std::ranges::copy(x, to); }
  [[gnu::noinline]] void store(T* to, int lanes) const { std::copy_n(x.begin(), 2 * lanes, to); }
  void store_half(T* to) const { store(to, width / 2); }

  [[gnu::noinline]] WidePack operator+(const WidePack& b) const {
    return of([&](int i) { return x[i] + b.x[i]; });
  }
  [[gnu::noinline]] WidePack operator-(const WidePack& b) const {
    return of([&](int i) { return x[i] - b.x[i]; });
  }
  [[gnu::noinline]] WidePack operator*(const WidePack& b) const {
    return of([&](int i) { return x[i] * b.x[i]; });
  }
  [[gnu::noinline]] WidePack plus_product(const WidePack& a, const WidePack& b) const {
    return *this + a * b;
  }
  [[gnu::noinline]] WidePack minus_product(const WidePack& a, const WidePack& b) const {
    return *this - a * b;
  }
  [[gnu::noinline]] WidePack times_minus(const WidePack& a, const WidePack& b) const {
    return *this * a - b;
  }
  [[gnu::noinline]] WidePack times(const WidePack& real, const WidePack& imaginary) const {
    return of([&](int i) {
      return x[i] * real.x[i] + (i % 2 == 0 ? -x[i + 1] : x[i - 1]) * imaginary.x[i];
    });
  }
  [[gnu::noinline]] WidePack times(const T* factor) const {
    return times(load(factor).real_parts(), load(factor).imaginary_parts());
  }

  [[gnu::noinline]] WidePack swapped() const {
    return of([&](int i) { return x[i ^ 1]; });
  }
  [[gnu::noinline]] WidePack real_parts() const {
    return of([&](int i) { return x[i & ~1]; });
  }
  [[gnu::noinline]] WidePack imaginary_parts() const {
    return of([&](int i) { return x[i | 1]; });
  }
  [[gnu::noinline]] WidePack reversed() const {
    return of([&](int i) { return x[i ^ (reals - 2)]; });
  }
};

}  // namespace

const std::vector<fft::cpu::InstructionSet>& tested_instruction_sets() {
  static const auto sets = [] {
    using fft::cpu::HWY_NAMESPACE::kernels_on;
    auto all = fft::cpu::instruction_sets();
    all.push_back(
        {"wide", "fft (wide)", kernels_on<WidePack<float>>, kernels_on<WidePack<double>>});
    return all;
  }();
  return sets;
}

}  // namespace yoke::test
