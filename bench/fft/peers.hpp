#pragma once

// The peers' plans, each as a function that runs a case on its arrays.

#include <fftw3.h>

#include <functional>
#include <memory>
#include <tuple>

#include "../mkl.hpp"
#include "cases.hpp"

namespace yoke::bench {

template <class Plan, class Destroy>
std::shared_ptr<Plan> share(Plan* plan, Destroy destroy) {
  return {plan, destroy};
}

/// FFTW's functions for one precision.
template <class T>
constexpr auto fftw_of() {
  if constexpr (std::is_same_v<T, float>) {
    return std::make_tuple(fftwf_plan_many_dft, fftwf_plan_many_dft_r2c, fftwf_execute,
                           fftwf_destroy_plan, fftwf_plan_with_nthreads, fftwf_forget_wisdom);
  } else {
    return std::make_tuple(fftw_plan_many_dft, fftw_plan_many_dft_r2c, fftw_execute,
                           fftw_destroy_plan, fftw_plan_with_nthreads, fftw_forget_wisdom);
  }
}

template <class T>
std::function<void()> plan_fftw(const Case& job, Arrays<T>& arrays, int threads, unsigned effort) {
  const auto [plan_complex, plan_real, execute, destroy, use_threads, forget] = fftw_of<T>();
  forget();
  use_threads(threads);
  const auto rank = static_cast<int>(job.lengths.size());
  const auto size = static_cast<int>(job.size());
  auto* const in = reinterpret_cast<T(*)[2]>(arrays.input.data());
  auto* const out = reinterpret_cast<T(*)[2]>(arrays.output.data());
  const int* const lengths = job.lengths.data();
  const auto plan =
      share(job.is_real ? plan_real(rank, lengths, job.batch, arrays.input.data(), nullptr, 1, size,
                                    out, nullptr, 1, static_cast<int>(job.bins()), effort)
                        : plan_complex(rank, lengths, job.batch, in, nullptr, 1, size, out, nullptr,
                                       1, size, FFTW_FORWARD, effort),
            destroy);
  return [plan, run = execute] { run(plan.get()); };
}

/// Through its own interface, DFTI, whose constants these are.
template <class T>
std::function<void()> plan_mkl(const Case& job, Arrays<T>& arrays, int threads) {
  enum : std::uint8_t {
    transforms = 7,
    conjugate_even_storage = 10,
    placement = 11,
    input_distance = 14,
    output_distance = 15,
    thread_limit = 27,
    complex_domain = 32,
    real_domain = 33,
    single_precision = 35,
    double_precision = 36,
    as_complex = 39,
    not_in_place = 44
  };
  const auto require = [](long status) {
    if (status != 0) throw DeviceError(fmt::format("MKL failed with status {}", status));
  };
  const std::vector<long> lengths(job.lengths.begin(), job.lengths.end());
  void* descriptor = nullptr;
  const auto create = [&](auto length_or_list) {
    require(mkl_function<long(void**, int, int, long, ...)>("DftiCreateDescriptor")(
        &descriptor, sizeof(T) == 4 ? single_precision : double_precision,
        job.is_real ? real_domain : complex_domain, std::ssize(lengths), length_or_list));
  };
  lengths.size() == 1 ? create(lengths.front()) : create(lengths.data());
  const auto plan = share(
      descriptor, [](void* made) { mkl_function<long(void**)>("DftiFreeDescriptor")(&made); });
  const auto set = [&](int parameter, long value) {
    require(mkl_function<long(void*, int, ...)>("DftiSetValue")(descriptor, parameter, value));
  };
  set(placement, not_in_place);
  set(transforms, job.batch);
  set(input_distance, job.size());
  set(output_distance, job.bins());
  set(thread_limit, threads);
  if (job.is_real) set(conjugate_even_storage, as_complex);
  require(mkl_function<long(void*)>("DftiCommitDescriptor")(descriptor));
  return [plan, &arrays, run = &mkl_function<long(void*, void*, ...)>("DftiComputeForward")] {
    run(plan.get(), arrays.input.data(), arrays.output.data());
  };
}

}  // namespace yoke::bench
