#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include "burn/load.hpp"
#include "device/buffer.hpp"

namespace yoke::burn {
namespace {

using suite::Factors;

/// IEEE's 16-bit format, for normal numbers only.
struct Half {
  /// Rounds towards zero, but not below the least normal number.
  explicit Half(double value = 1) {
    const auto single = static_cast<float>(std::max(std::abs(value), 0x1p-14));
    bits = static_cast<std::uint16_t>((value < 0 ? sign : 0) |
                                      (std::bit_cast<std::uint32_t>(single) - bias_gap) >> 13);
  }

  explicit operator double() const {
    const std::uint32_t wide = bits;
    return std::bit_cast<float>((wide & sign) << 16 | (((wide & ~sign) << 13) + bias_gap));
  }

  static constexpr std::uint32_t sign = 0x8000;
  static constexpr std::uint32_t bias_gap = 112 << 23;  ///< to a float's exponent
  std::uint16_t bits;
};

/// The host processes a matrix in panels of this many columns. It divides every order.
constexpr Index panel_columns = 128;

/// y += M x or M' x, restricted to the panel of M that starts at column `first`.
template <class T>
void add_product(const std::vector<T>& panel, Index first, bool transposes,
                 const std::vector<double>& x, std::vector<double>& y) {
  const Index n = std::ssize(x);
  for (Index j = first; j < first + panel_columns; ++j) {
    const T* const column = &panel[(j - first) * n];
    if (transposes) {
      double sum = 0;
      for (Index i = 0; i < n; ++i) sum += static_cast<double>(column[i]) * x[i];
      y[j] += sum;
    } else {
      for (Index i = 0; i < n; ++i) y[i] += static_cast<double>(column[i]) * x[j];
    }
  }
}

template <class Factor, class Sum>
class Products final : public Load {
 public:
  Products(BurnContext burn, Factors factors, const char* name, const char* precision, double bytes)
      : burn_(burn),
        name_(name),
        precision_(precision),
        n_(order_for(burn.kernels.device().info(), bytes)),
        a_(burn.kernels.device(), n_ * n_),
        b_(burn.kernels.device(), n_ * n_),
        answer_(burn.kernels.device(), n_ * n_),
        result_(burn.kernels.device(), n_ * n_),
        // A' B is the fastest form on tensor cores, and A B' elsewhere.
        product_{factors, n_, on_tensor_cores, !on_tensor_cores, a_.data(), b_.data()} {}

  [[nodiscard]] LoadInfo info() const override {
    return {name_, "FLOP/s", fmt::format("{} products of order {}", precision_, n_),
            real_product(n_, n_, bytes_per_entry)};
  }

  /// Freivalds' check, which covers every entry: C x = A (B x) for an x of random signs.
  std::string prepare() override {
    std::vector<double> x(n_);
    for (Index k = 0; k < n_; ++k) x[k] = std::copysign(1.0, dense_random(1, k));
    const std::vector<double> bx = generate(b_.data(), 2, product_.transposes_b, x);
    const std::vector<double> abx = generate(a_.data(), 3, product_.transposes_a, bx);
    multiply_into(answer_.data());

    std::vector<double> cx(n_);
    std::vector<Sum> panel(n_ * panel_columns);
    for (Index first = 0; first < n_; first += panel_columns) {
      burn_.copy(answer_.data() + first * n_, panel.data(), std::ssize(panel));
      add_product(panel, first, false, x, cx);
    }
    // An entry is about sqrt(n) / 3. Even sums that truncate, as tensor cores' do, lose less than
    // 2 n eps of that, and the random signs make a row's losses add up to sqrt(n) times as much.
    const double tolerance = real_product(2.0 / 3, n_, n_, std::numeric_limits<Sum>::epsilon());
    for (Index row = 0; row < n_; ++row) {
      if (std::abs(cx[row] - abx[row]) <= tolerance) continue;
      return fmt::format("row {} of the first product, times a random vector, gives {}, not {}",
                         row, cx[row], abx[row]);
    }
    return "";
  }

  double enqueue(const Step& step) override {
    const Words result{reinterpret_cast<Word*>(result_.data()), n_ * n_ / entries_per_word};
    multiply_into(result_.data());
    if (step.inject_fault) burn_.kernels.flip(result.data, result.count / 3, significant_bit);
    burn_.kernels.compare(result, reinterpret_cast<const Word*>(answer_.data()), step.tally);
    return real_product(2, n_, n_, n_);
  }

  [[nodiscard]] std::string place_of(Index step, const Tally& tally) const override {
    const Index within = std::countr_zero(tally.found ^ tally.expected) / (64 / entries_per_word);
    const Index entry = tally.index * entries_per_word + within;
    return fmt::format("row {}, column {} of product {}", entry % n_, entry / n_, step);
  }

 private:
  static constexpr bool on_tensor_cores = std::is_same_v<Factor, Half>;
  static constexpr Index entries_per_word = sizeof(Word) / sizeof(Sum);
  static constexpr Index bytes_per_entry = 2 * (sizeof(Factor) + sizeof(Sum));

  /// Large enough to fill a GPU, while a product takes at most about a tenth of a second.
  static Index order_for(const device::DeviceInfo& device, double bytes) {
    const double peak = device.peak_flops > 0 ? device.peak_flops : 2e9 * device.units;
    const double by_time = on_tensor_cores ? 8192 : std::min(std::cbrt(0.1 * peak / 2), 8192.0);
    const auto n = static_cast<Index>(std::min(by_time, std::sqrt(bytes / bytes_per_entry)));
    return std::max(round_down(n, panel_columns), panel_columns);
  }

  /// Fills a factor on the device, and returns its product with x as the host computes it.
  std::vector<double> generate(Factor* matrix, Word stream, bool transposes,
                               const std::vector<double>& x) const {
    std::vector<double> y(n_);
    std::vector<Factor> panel(n_ * panel_columns);
    for (Index first = 0; first < n_; first += panel_columns) {
      for (Index k = 0; k < std::ssize(panel); ++k) {
        panel[k] = static_cast<Factor>(dense_random(stream, first * n_ + k));
      }
      add_product(panel, first, transposes, x, y);
      burn_.copy(panel.data(), matrix + first * n_, std::ssize(panel));
    }
    return y;
  }

  void multiply_into(Sum* c) {
    product_.c = c;
    burn_.kernels.multiply(product_);
  }

  BurnContext burn_;
  const char* name_;
  const char* precision_;
  Index n_;
  device::Buffer<Factor> a_;
  device::Buffer<Factor> b_;
  device::Buffer<Sum> answer_;
  device::Buffer<Sum> result_;
  suite::Product product_;
};

}  // namespace

std::unique_ptr<Load> make_products(BurnContext burn, Factors factors, double bytes) {
  if (factors == Factors::fp64) {
    return std::make_unique<Products<double, double>>(burn, factors, "dgemm", "FP64", bytes);
  }
  if (factors == Factors::fp16) {
    return std::make_unique<Products<Half, float>>(burn, factors, "tensor", "FP16", bytes);
  }
  return std::make_unique<Products<float, float>>(burn, Factors::fp32, "sgemm", "FP32", bytes);
}

}  // namespace yoke::burn
