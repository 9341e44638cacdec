// One client, built against CHOLMOD and against yoke, must see the same answers and statuses.
// With CHOLMOD_USE_GPU=1 yoke's side runs on the GPU.

#include <gtest/gtest.h>

#include <cmath>
#include <string_view>
#include <utility>
#include <vector>

#include "scenarios.h"

namespace {

struct Observation {
  int line;
  std::string_view what;
  double value;
};

std::vector<Observation> observed;

using Client = void (*)(const char*, unsigned);

std::vector<Observation> run(Client client, const char* scenario, unsigned seed) {
  client(scenario, seed);
  return std::exchange(observed, {});
}

class Differential : public testing::TestWithParam<const char*> {
 protected:
  void compare(Client ours, Client theirs) {
    for (unsigned seed = 1; seed <= 60; ++seed) {
      const std::vector<Observation> expected = run(theirs, GetParam(), seed);
      const std::vector<Observation> found = run(ours, GetParam(), seed);
      ASSERT_FALSE(expected.empty());
      for (std::size_t k = 0; k < std::min(expected.size(), found.size()); ++k) {
        const auto [line, what, value] = expected[k];
        ASSERT_TRUE(found[k].what == what &&
                    std::abs(found[k].value - value) <= 1e-11 * (1 + std::abs(value)))
            << "seed " << seed << ", observation " << k << ": CHOLMOD has " << what << " = "
            << value << " at line " << line << ", but yoke has " << found[k].what << " = "
            << found[k].value << " at line " << found[k].line;
      }
      ASSERT_EQ(found.size(), expected.size()) << "seed " << seed;
    }
  }
};

TEST_P(Differential, With32BitIndices) {
  compare(cholmod_int, peer_cholmod_int);
}

TEST_P(Differential, With64BitIndices) {
  compare(cholmod_long, peer_cholmod_long);
}

INSTANTIATE_TEST_SUITE_P(, Differential,
                         testing::Values("own_ordering", "systems_and_forms", "other_patterns",
                                         "updates", "indefinite", "conversions", "parts",
                                         "products_and_norms", "round_trips", "odd_files",
                                         "sizes_and_permutations", "misuse"),
                         [](const auto& instance) { return instance.param; });

}  // namespace

/// CHOLMOD calls the handler at each level that an error passes through, and yoke once.
void observe(int line, const char* what, double value) {
  const bool repeats = line == 0 && !observed.empty() && observed.back().line == 0;
  if (!repeats) observed.push_back({line, what, value});
}

/// CHOLMOD 3 leaks when it refuses some files.
// NOLINTNEXTLINE(readability-identifier-naming,misc-use-internal-linkage)
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libcholmod.so";
}
