#include "dense/shared_strips.hpp"

#include <gtest/gtest.h>

#include <thread>

#include "dense/kernels.hpp"
#include "support/devices.hpp"
#include "support/matrices.hpp"

namespace yoke::lu {
namespace {

using test::HostMatrix;

class SharedStrips : public test::OnDevice {};
YOKE_ON_EVERY_DEVICE(SharedStrips);

// A process that wins every election eliminates as if it were alone. Late answers make a GPU's
// kernel end, and start again.
TEST_P(SharedStrips, OfEveryHeightSurviveLateElections) {
  for (const Index rows : {40, 12'001, 40'001, 140'001, 280'001}) {
    if (rows > (GetParam() == "cuda" ? Index{4096} * device().info().units : 40)) continue;
    const Index width = kernels_for(device()).strip_width(rows);
    HostMatrix expected = HostMatrix::random(rows, width + 1, Layout::column_major, 31);
    const test::DeviceMatrix panel(context(), expected);
    std::vector<Index> pivots;
    const auto elect = [&](const Nomination& own) {
      if (own.step % 7 == 0 || own.step == width - 1) {
        std::this_thread::sleep_for(std::chrono::milliseconds(3));
      }
      return pivots.emplace_back(own.row);
    };
    shared_strip_kernels_for(device()).eliminate(queue(), panel.ref(), {0, width}, 0, elect);
    const HostMatrix found = panel.download();

    // The last column is outside the strip, and is only interchanged.
    std::vector<double> outside(expected.ref().at(0, width), expected.ref().at(rows, width));
    std::vector<Index> expected_pivots = reference_lu(expected);
    const Index last = expected_pivots.back();
    for (Index j = 0; j < width; ++j) std::swap(expected(width, j), expected(last, j));
    expected_pivots.pop_back();
    ASSERT_EQ(pivots, expected_pivots) << rows;
    for (Index k = 0; k < width; ++k) std::swap(outside[k], outside[pivots[k]]);
    std::ranges::copy(outside, expected.ref().at(0, width));
    EXPECT_LT(distance(expected, found), 1e-12) << rows;
  }
}

}  // namespace
}  // namespace yoke::lu
