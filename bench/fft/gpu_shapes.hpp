#pragma once

// The shapes that are compared on the GPU. They are drawn from a seed, so that nothing can be tuned
// to a list.

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/random.hpp"
#include "fft/layout.hpp"

namespace yoke::bench {

using Lengths = std::vector<long long>;

class ShapeGenerator {
 public:
  ShapeGenerator(std::uint64_t seed, Index all_points) : random_(seed), all_points_(all_points) {}

  /// Every length is at most 200,000, and has a prime factor above 127.
  std::vector<Lengths> rough() {
    return draw(131, 200'000, [](Index n) { return !fft::is_smooth(n, 127); });
  }

  /// No length has a prime factor above 7. About half are powers of two.
  std::vector<Lengths> smooth() {
    int drawn = 0;
    return draw(32, 1 << 24, [&](Index n) {
      const bool suits = fft::is_smooth(n, drawn % 2 == 0 ? 2 : 7);
      drawn += suits;
      return suits;
    });
  }

  /// Eight even lengths from 64 to 8192, with no prime factor above 5.
  std::vector<Lengths> convolutions() {
    std::vector<Lengths> shapes(8);
    for (Lengths& shape : shapes)
      shape = {draw_length(64, 8192, [](Index n) { return n % 2 == 0 && fft::is_smooth(n, 5); })};
    std::ranges::sort(shapes);
    return shapes;
  }

 private:
  /// Its logarithm is uniform, and it is then lowered until it suits, which `least` does.
  template <class Suits>
  long long draw_length(double least, double most, const Suits& suits) {
    const double u = real_product(random_.below(1 << 20), 0x1p-20);
    long long n = std::llround(least * std::pow(most / least, u));
    while (!suits(n)) --n;
    return n;
  }

  /// Twelve of one dimension, four of two and four of three.
  template <class Suits>
  std::vector<Lengths> draw(double least, double most, Suits suits) {
    std::vector<Lengths> shapes;
    for (const auto& [rank, count] : {std::pair{1, 12}, {2, 4}, {3, 4}}) {
      const double limit = std::min(most, real_product(all_points_) / std::pow(least, rank - 1));
      for (int k = 0; k < count;) {
        Lengths lengths(rank);
        double points = 1;
        for (long long& n : lengths) {
          n = draw_length(least, limit, suits);
          points *= real_product(n);
        }
        if (points > real_product(all_points_) || std::ranges::count(shapes, lengths) > 0) continue;
        shapes.push_back(lengths);
        ++k;
      }
      std::sort(shapes.end() - count, shapes.end());
    }
    return shapes;
  }

  SplitMix random_;
  Index all_points_;
};

}  // namespace yoke::bench
