// Times the reading of one matrix, for compare.py. Prints the seconds of the best of several runs,
// and the entries and the sum of magnitudes of the whole matrix, by which its reading is checked.

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <limits>
#include <string>

#include "core/stopwatch.hpp"
#include "gallery/named_input.hpp"

namespace {

double best_seconds(const std::string& file, const yoke::io::ReadOptions& options, int runs) {
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < runs; ++run) {
    const yoke::Stopwatch clock;
    const yoke::io::SparseInput input = yoke::io::read_sparse(file, options);
    best = std::min(best, clock.seconds());
  }
  return best;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) {
    std::fputs("usage: time-read FILE THREADS RUNS\n", stderr);
    return 2;
  }
  const yoke::io::ReadOptions options{.threads = std::stoi(argv[2])};
  const double seconds = best_seconds(argv[1], options, std::stoi(argv[3]));

  const yoke::SparseMatrix whole =
      yoke::io::read_general(argv[1], options, {.pattern = yoke::io::PatternValues::ones}).matrix;
  double magnitude = 0;
  for (yoke::Index k = 0; k < whole.entries(); ++k) magnitude += std::abs(whole.value(k));
  fmt::print("{} {} {}\n", seconds, whole.entries(), magnitude);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "time-read: {}\n", error.what());
  return 2;
}
