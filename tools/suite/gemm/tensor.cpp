// Products on tensor cores. These rates are ceilings themselves, so they have no `Demand`.

#include "suite/gemm/factors.hpp"
#include "suite/gemm/narrow.hpp"

namespace yoke::suite::gemm {
namespace {

struct Format {
  const char* name;
  Factors factors;
  int first_capability;
};

template <class Stored, class Sum, class Encode>
void multiply_in(Harness& harness, Multiplier& cublas, const Format& format, Encode encode) {
  if (std::stoi(harness.device().info().architecture.substr(3)) < format.first_capability) {
    return harness.omit(fmt::format("{} needs sm_{}", format.name, format.first_capability));
  }
  const auto fits = static_cast<Index>(std::sqrt(harness.large_bytes() / 4));
  const Index n = harness.settings().choose({.smoke = 128,
                                             .shoc = {256, 1024, 2048, 4096},
                                             .own = std::min<Index>(8192, round_down(fits, 128))});
  const auto factor = [&](Factor which) {
    return harness.input<Stored>(n * n, [&](Index k) { return encode(entry(which, k)); });
  };
  const Data<Stored> a = factor(Factor::a);
  const Data<Stored> b = factor(Factor::b);
  const Data<Sum> c = harness.output<Sum>(n * n);
  // A' B is the form that tensor cores take in every type.
  const Product product{format.factors, n, true, false, a.data(), b.data(), c.data()};
  harness.report(
      {.name = fmt::format("GEMM-{}", format.name),
       .attribute = std::to_string(n),
       .unit = std::is_integral_v<Sum> ? "GOPS" : "GFLOPS",
       .amount = real_product(2e-9, n, n, n)},
      {harness.measure({cublas.name(), [&] { cublas.multiply(harness.queue(), product); }},
                       [&] { return check_product(harness, product, c); })});
}

}  // namespace

void run_on_tensor_cores(Harness& harness) {
  Multiplier* const cublas = vendors_multiplier(harness);
  if (cublas == nullptr) return;
  multiply_in<float, float>(harness, *cublas, {"TF32", Factors::tf32, 80}, std::identity());
  multiply_in<std::uint16_t, float>(harness, *cublas, {"FP16", Factors::fp16, 70}, as_fp16);
  multiply_in<std::uint16_t, float>(harness, *cublas, {"BF16", Factors::bf16, 80}, as_bf16);
  multiply_in<std::int8_t, std::int32_t>(harness, *cublas, {"INT8", Factors::int8, 75},
                                         std::identity());
}

}  // namespace yoke::suite::gemm
