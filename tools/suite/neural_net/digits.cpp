#include <algorithm>
#include <complex>
#include <string_view>

#include "suite/neural_net/network.hpp"
#include "suite/verify.hpp"

namespace yoke::suite::neural_net {
namespace {

using Place = std::complex<double>;

/// Each pair of corners is a stroke.   0 1
///                                     2 3
///                                     4 5
constexpr std::string_view strokes[classes] = {"01155440",   "15",         "0113322445", "01155423",
                                               "022315",     "1002233554", "1004455332", "0115",
                                               "0115544023", "3220011554"};

void draw_stroke(Place from, Place to, double width, float* image) {
  for (int pixel = 0; pixel < pixels; ++pixel) {
    const int row = pixel / side;
    const Place offset = Place(pixel % side, row) - from;
    const Place along = to - from;
    const double share =
        (offset.real() * along.real() + offset.imag() * along.imag()) / std::norm(along);
    const double distance = std::sqrt(std::norm(offset - std::clamp(share, 0.0, 1.0) * along));
    image[pixel] = std::max(image[pixel], static_cast<float>(std::min(width - distance, 1.0)));
  }
}

void draw_digit(int label, SplitMix& random, float* image) {
  const auto around = [&](double middle, double reach) {
    return middle + reach * (random.below(2001) / 1000.0 - 1);
  };
  const Place centre{around(13.5, 2), around(13.5, 2)};
  const double half_width = around(4.5, 1);
  const double half_height = around(8, 1.5);
  const double slant = around(0, 0.25);
  Place corners[6];
  for (int k = 0; k < 6; ++k) {
    const int row = k / 2;
    const double y = (row - 1) * half_height;
    const double x = (k % 2 == 0 ? -half_width : half_width) + slant * y;
    corners[k] = centre + Place{around(x, 1), around(y, 1)};
  }
  const double width = around(1.8, 0.4);
  for (std::string_view rest = strokes[label]; !rest.empty(); rest.remove_prefix(2)) {
    draw_stroke(corners[rest[0] - '0'], corners[rest[1] - '0'], width, image);
  }
}

}  // namespace

Digits generate_digits(Index count, int stream, int threads) {
  Digits digits{std::vector<float>(count * pixels), std::vector<int>(count)};
  for_each_task(count, threads, [&](Index k, int) {
    SplitMix random(random_bits(stream, k));
    digits.labels[k] = random.below(classes);
    draw_digit(digits.labels[k], random, &digits.images[k * pixels]);
  });
  return digits;
}

}  // namespace yoke::suite::neural_net
