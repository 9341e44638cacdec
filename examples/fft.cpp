// Finds the pitch of a signal, and smooths it.

#include <algorithm>
#include <cmath>
#include <complex>
#include <iostream>
#include <numbers>
#include <vector>
#include <yoke/yoke.hpp>

int main() {
  constexpr int n = 1000;
  std::vector<double> signal(n);
  for (int j = 0; j < n; ++j) signal[j] = std::cos(2 * std::numbers::pi * 50 * j / n);

  yoke::Context context;
  const yoke::FftPlan plan(yoke::FftKind::real_forward, {.shape = {n}});
  std::vector<std::complex<double>> bins(n / 2 + 1);
  plan.execute(context, signal.data(), bins.data());
  const auto peak = std::ranges::max_element(bins, {}, [](auto bin) { return std::abs(bin); });
  std::cout << "bin " << peak - bins.begin() << '\n';  // bin 50

  const std::vector<double> filter{0.25, 0.5, 0.25};
  const yoke::ConvolutionPlan smooth(yoke::ConvolutionMode::same, {.shape = {n}}, {3});
  smooth.execute(context, signal.data(), filter.data(), signal.data());
  std::cout << "crest " << signal[20] << '\n';  // crest 0.975528
}
