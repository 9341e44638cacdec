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
