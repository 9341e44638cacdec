// Libraries have been wrong at single lengths, so these try each. YOKE_FFT_LENGTHS chooses others:
// "1-10000" for all of those, or "1-1000000:200" for 200 of them, spread on a logarithmic scale.

#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <set>
#include <sstream>

#include "core/random.hpp"
#include "fft/example.hpp"
#include "support/devices.hpp"

namespace yoke::test {
namespace {

std::set<Index> lengths(const char* usual) {
  const char* const chosen = std::getenv("YOKE_FFT_LENGTHS");
  std::istringstream text(chosen != nullptr ? chosen : usual);
  Index first = 0;
  Index last = 0;
  Index count = 0;
  char separator = 0;
  text >> first >> separator >> last >> separator >> count;
  std::set<Index> all;
  if (first < 1 || last < first) {
    ADD_FAILURE() << "YOKE_FFT_LENGTHS must be FIRST-LAST, or FIRST-LAST:COUNT";
  } else if (count == 0 || count > last - first) {
    for (Index n = first; n <= last; ++n) all.insert(n);
  }
  for (SplitMix random(first); first >= 1 && std::ssize(all) < std::min(count, last - first + 1);) {
    const double share = static_cast<double>(random()) * 0x1p-64;
    all.insert(std::llround(std::pow(first, 1 - share) * std::pow(last, share)));
  }
  return all;
}

/// Each kind at that length. The batches and the normalizations take turns.
std::vector<Example> examples_of(Index n) {
  const auto norm = static_cast<FftNorm>(n % 3);
  const Index lines = n < 256 ? 1 + n % 19 : 1;
  std::vector<Example> examples{{FftKind::forward, {{n}, {0}}},
                                {FftKind::inverse, {{n < 256 || n % 5 == 0 ? 5 : 1, n}, {1}}, norm},
                                {FftKind::real_forward, {{lines, n}, {1}}, norm},
                                {FftKind::real_inverse, {{lines, n}, {1}}, norm}};
  if (n < 256 || n % 23 == 0) {
    examples.push_back({FftKind::forward, {{n, lines + 2}, {0}}, norm});
    examples.push_back({FftKind::dct2, {{lines, n}, {1}}, norm});
    examples.push_back({FftKind::dct3, {{lines, n}, {1}}, norm});
  }
  if (n < 40 || n % 211 == 0) {
    for (const FftKind kind : {FftKind::dct1, FftKind::dct4, FftKind::dst1, FftKind::dst2,
                               FftKind::dst3, FftKind::dst4}) {
      if (n > 1 || kind != FftKind::dct1) examples.push_back({kind, {{lines, n}, {1}}, norm});
    }
  }
  return examples;
}

TEST(FftReference, QuickOneAgreesWithTheDefinition) {
  for (const Index n : {1, 9, 64, 101, 360}) {
    const Line x = Tensor::random({n}, true, 5).values;
    for (const int sign : {-1, 1}) {
      const Line quick = quick_dft(x, sign);
      const Line summed = summed_dft(x, sign);
      for (Index k = 0; k < n; ++k) EXPECT_LT(std::abs(quick[k] - summed[k]), 3e-17) << n;
    }
  }
}

TEST(FftLengths, EachIsRightWithEachInstructionSet) {
  std::vector<std::unique_ptr<ContextState>> contexts;
  for (const auto& set : tested_instruction_sets()) contexts.push_back(context_with(set, 1));
  for (const Index n : lengths("1-2048")) {
    // The best set gets every length. The others get all the short ones, and then a share.
    const bool gets_all = n <= 300 || n % 24 == 0 || std::getenv("YOKE_FFT_LENGTHS") != nullptr;
    for (const Example& example : examples_of(n)) {
      for (std::size_t c = 0; c < (gets_all ? contexts.size() : 1); ++c) {
        ASSERT_TRUE(example.holds(*contexts[c])) << " with " << tested_instruction_sets()[c].name;
      }
    }
  }
}

class FftLengthsOn : public OnDevice {};

TEST_P(FftLengthsOn, ASampleIsRight) {
  for (const Index n : lengths("1-10000:40")) {
    for (const Example& example : examples_of(n)) {
      EXPECT_TRUE(example.holds(context(), {.on_device = n % 2 == 1}));
    }
  }
}

TEST_P(FftLengthsOn, PrimesAreRight) {
  for (const Index n : {17, 67, 127, 257, 509, 1009, 2039, 4099, 8191, 65537}) {
    const Index lines = 1 + 70000 / n % 37;
    EXPECT_TRUE(Example(FftKind::forward, {{lines, n}, {1}}).holds(context(), {.on_device = true}));
    EXPECT_TRUE(Example(FftKind::inverse, {{lines, n}, {1}}).holds(context(), {.in_place = true}));
  }
}

TEST_P(FftLengthsOn, CircularConvolutionIsRightAtPowersOfTwo) {
  for (Index n = 1; n <= 16384; n *= 2) {
    for (const bool is_complex : {false, true}) {
      const Example example(ConvolutionMode::circular, {{n <= 256 ? 7 : 3, n}, {1}},
                            {n <= 256 ? n : 33}, is_complex);
      EXPECT_TRUE(example.holds(context(), {.on_device = true}));
      EXPECT_TRUE(example.holds(context(), {.in_place = true, .on_device = true}));
    }
  }
}

YOKE_ON_EVERY_DEVICE(FftLengthsOn);

void expect_right_on_the_cpu(const std::vector<Example>& examples, int threads) {
  for (const auto& set : tested_instruction_sets()) {
    const auto context = context_with(set, threads);
    for (const Example& example : examples) {
      for (const bool in_place : {false, true}) {
        EXPECT_TRUE(example.holds(*context, {.in_place = in_place}))
            << " with " << set.name << " on " << threads << " threads";
      }
    }
  }
}

/// An aligned output takes the place of the scratch.
TEST(FftLengths, AnAlignedOutputIsRight) {
  std::vector<Example> examples;
  for (const Index n : {512, 768, 1024, 1280, 2048, 3072, 4096, 5376, 8192, 16384}) {
    examples.push_back({FftKind::inverse, {{1 + n % 3, n}, {1}}});
  }
  examples.push_back({FftKind::inverse, {{280, 200}, {0, 1}}});
  for (const auto& set : tested_instruction_sets()) {
    const auto context = context_with(set, 3);
    for (const Example& example : examples) {
      EXPECT_TRUE(example.holds(*context, {.is_aligned = true})) << " with " << set.name;
    }
  }
}

/// Their last vector overlaps the one before it, or has places to spare.
TEST(FftLengths, BatchesThatEndWithinAVectorAreRight) {
  std::vector<Example> examples;
  for (const Index n : {4, 8, 9, 16, 21, 27, 32, 64, 67, 128, 2 * 127, 256, 3 * 101, 17 * 19}) {
    for (const Index lines : {8, 17, 43}) {
      examples.push_back({FftKind::inverse, {{lines, n}, {1}}});
      examples.push_back({FftKind::inverse, {{n, lines}, {0}}});
    }
  }
  expect_right_on_the_cpu(examples, 1);
}

/// Each takes another way through the planner: blocked, prefetched, or threaded within a line.
TEST(FftLengths, LongOnesAreRightOnAnyNumberOfThreads) {
  const std::vector<Example> examples{{FftKind::forward, {{1 << 16}, {0}}},
                                      {FftKind::inverse, {{1 << 19}, {0}}},
                                      {FftKind::forward, {{3 * 3 * 3 * 5 * 7 * 11 * 13}, {0}}},
                                      {FftKind::inverse, {{2, 40009}, {1}}},
                                      {FftKind::forward, {{40000, 3}, {0}}},
                                      {FftKind::inverse, {{1024, 64}, {0, 1}}},
                                      {FftKind::forward, {{32, 32, 64}, {0, 1, 2}}},
                                      {FftKind::inverse, {{315, 135}, {0, 1}}},
                                      {FftKind::forward, {{3001, 48}, {1}}},
                                      {FftKind::real_forward, {{1 << 17}, {0}}},
                                      {FftKind::real_inverse, {{1 << 17}, {0}}},
                                      {FftKind::dct2, {{1 << 16}, {0}}},
                                      {FftKind::dct3, {{1 << 16}, {0}}}};
  for (const int threads : {1, 3}) expect_right_on_the_cpu(examples, threads);
}

}  // namespace
}  // namespace yoke::test
