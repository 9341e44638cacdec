#include "device/staging.hpp"

#include <numeric>

#include "core/streaming_copy.hpp"
#include "device/buffer.hpp"
#include "support/devices.hpp"
#include "support/instruction_sets.hpp"

namespace yoke::test {
namespace {

using StagingRing = OnDevice;

TEST_P(StagingRing, CarriesMoreThanItHoldsBothWays) {
  constexpr Index count = 5'000'003;
  std::vector<std::int32_t> sent(count);
  std::iota(sent.begin(), sent.end(), 1);
  const device::Buffer<std::int32_t> there(device(), count);
  std::vector<std::int32_t> copied(count);
  std::vector<std::int32_t> received(count);
  device::Staging& ring = queue().staging(0);
  ASSERT_LT(ring.slots * ring.slot_bytes(), count * Index{sizeof(std::int32_t)});

  ring.upload(device::Copy::array(sent.data(), there.data(), count), 3);
  queue().copy(device::Copy::array(there.data(), copied.data(), count));
  ring.download(device::Copy::array(there.data(), received.data(), count), 3);
  EXPECT_TRUE(copied == sent);
  EXPECT_TRUE(received == sent);
}

YOKE_ON_EVERY_DEVICE(StagingRing);

TEST(StreamingCopy, TakesAnyAlignmentAndLength) {
  std::vector<std::byte> from(400);
  for (std::size_t k = 0; k < from.size(); ++k) from[k] = static_cast<std::byte>(k % 255 + 1);
  on_each_instruction_set([&] {
    for (Index first = 0; first < 64; first += 7) {
      for (const Index bytes : {0, 1, 63, 64, 130, 333}) {
        std::vector<std::byte> expected(500);
        std::copy_n(&from[3], bytes, &expected[first]);
        std::vector<std::byte> to(500);
        streaming_copy(&from[3], &to[first], bytes);
        EXPECT_EQ(to, expected);
      }
    }
  });
}

}  // namespace
}  // namespace yoke::test
