#pragma once

// What the programs that time a transposition share. cpu_peers.py runs them.

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <limits>
#include <span>
#include <string_view>

#include "core/stopwatch.hpp"
#include "gallery/tensors.hpp"
#include "yoke/error.hpp"

namespace yoke::bench {

using Rows = io::GeneratedRows<std::int32_t>;

inline Rows gallery_matrix(std::string_view name) {
  const std::optional<io::TensorModel> model = io::parse_tensor_model(name);
  if (!model) throw InputError("the matrix must be the gallery's stencil, uniform or skewed");
  return io::generate_rows(*model);
}

/// The best of up to five runs, of which no more start after `patience` seconds. What a run returns
/// is freed off the clock, and the last is kept in `result`.
template <class Result, class Work>
double best_seconds(double patience, Result& result, Work work) {
  double best = std::numeric_limits<double>::infinity();
  const Stopwatch total;
  for (int run = 0; run < 5 && (run == 0 || total.seconds() < patience); ++run) {
    result = Result();
    const Stopwatch clock;
    result = work();
    best = std::min(best, clock.seconds());
  }
  return best;
}

/// The sum of (k + 1) x item k, modulo 2^64. The gallery's values are whole numbers.
template <class Item>
std::uint64_t checksum(const Item* items, Index count) {
  std::uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (Index k = 0; k < count; ++k) sum += (k + 1) * static_cast<std::uint64_t>(items[k]);
  return sum;
}

template <class Int>
void print_timing(double seconds, const Rows& input, const Int* starts, const Int* indices,
                  const double* values) {
  const Index entries = std::ssize(input.indices);
  fmt::print("{} {} {} {}\n", seconds, checksum(starts, input.n + 1), checksum(indices, entries),
             checksum(values, entries));
}

/// The exit status of `work`.
template <class Work>
int run_program(Work work) {
  try {
    work();
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}

}  // namespace yoke::bench
