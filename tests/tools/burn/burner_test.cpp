#include "burn/burner.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "burn/history.hpp"
#include "core/units.hpp"
#include "device/buffer.hpp"
#include "device/task_device.hpp"
#include "support/simulated_device.hpp"
#include "yoke/error.hpp"

namespace yoke::burn {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

constexpr std::size_t limit = 16 << 20;

/// With no time, each load makes just the steps that it must.
History burn(ContextState& context, Kernels& kernels, Settings settings = {.seconds = 1e-9}) {
  History history;
  run(context, kernels, settings, [&](const Note& note) { history.add(note); });
  return history;
}

double filled_bytes(const History& history) {
  double bytes = 0;
  for (const Summary& summary : summarize(history)) bytes += summary.load.bytes;
  return bytes;
}

class Burning : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const bool is_simulated = GetParam() == "simulated";
    context_.emplace(
        ContextOptions{
            .device = is_simulated ? "cuda" : GetParam(), .threads = 3, .memory_limit = limit},
        is_simulated ? simulation_ : device::cuda_backend());
    device::Device* device = nullptr;
    try {
      device = &context().place({.runs_on_opencl = true});
      if (GetParam() == "opencl") device::load_module<suite::MultiplierModule>("gemm-opencl");
    } catch (const DeviceError& error) {
      GTEST_SKIP() << error.what();
    }
    kernels_ = device::runs_host_kernels(*device) ? make_host_kernels(*device)
                                                  : make_gpu_kernels(context(), *device);
  }

  ContextState& context() { return context_.value(); }
  Kernels& kernels() { return *kernels_; }

  template <class T>
  std::vector<T> fetch(const device::Buffer<T>& buffer, Index count) {
    std::vector<T> copy(count);
    kernels().queue().copy(device::Copy::array(buffer.data(), copy.data(), count));
    context().finish(kernels().device(), kernels().queue(), {});
    return copy;
  }

  device::Buffer<Tally> empty_tallies(Index count) {
    device::Buffer<Tally> tallies(kernels().device(), count);
    kernels().queue().fill(tallies.data(), 0, count * sizeof(Tally));
    return tallies;
  }

 private:
  test::SimulatedBackend simulation_;
  std::optional<ContextState> context_;
  std::unique_ptr<Kernels> kernels_;
};

TEST_P(Burning, AHealthyDeviceHasNoFaultAndAllItsMemoryIsRead) {
  const History history = burn(context(), kernels(), {.seconds = 0.4});
  EXPECT_THAT(history.faults, testing::IsEmpty());
  EXPECT_THAT(filled_bytes(history), testing::AllOf(testing::Gt(0.99 * limit), testing::Le(limit)));
  const std::vector<Summary> loads = summarize(history);
  ASSERT_EQ(loads.size(), 4);
  EXPECT_EQ(loads[1].load.name, GetParam() == "cuda" ? "tensor" : "sgemm");
  for (const Summary& load : loads) EXPECT_GT(load.rate, 0) << load.load.name;
  double moved = 0;
  for (const Window& window : history.windows) moved += window.load == "memory" ? window.work : 0;
  EXPECT_GE(moved, 2 * loads.back().load.bytes);
}

TEST_P(Burning, EachLoadCatchesOneInjectedFaultAndGetsNoRate) {
  const History history = burn(context(), kernels(), {.seconds = 0.2, .inject_fault = true});
  for (const Summary& load : summarize(history)) {
    EXPECT_EQ(load.wrong_steps, 1) << load.load.name;
    EXPECT_FALSE(load.rate) << load.load.name;
  }
  ASSERT_EQ(history.faults.size(), 4);
  // A third of the way into a matrix of order 256.
  EXPECT_EQ(history.faults[0].place, "row 85, column 85 of product 0");
  for (const Fault& fault : {history.faults[0], history.faults[1], history.faults[3]}) {
    EXPECT_EQ(fault.wrong_words, 1);
    EXPECT_EQ(std::stoull(fault.found, nullptr, 16) ^ std::stoull(fault.expected, nullptr, 16),
              Word{1} << 62);
  }
}

TEST_P(Burning, PatternsAreTheHostsBeyondThirtyTwoBitsOfAddress) {
  constexpr Index count = 2050;
  constexpr Index address = (Index{1} << 34) - 1000;
  constexpr Index passes = 10;
  const device::Buffer<Word> memory(kernels().device(), count);
  const device::Buffer<Tally> tallies = empty_tallies(passes);
  kernels().write_pattern({memory.data(), count}, address, 0);
  for (Index pass = 0; pass < passes; ++pass) {
    const std::vector<Word> found = fetch(memory, count);
    for (Index k = 0; k < count; ++k) ASSERT_EQ(found[k], pattern(pass, address + k)) << pass;
    if (pass == 3) kernels().flip(memory.data(), count - 1, 1);
    kernels().advance_pattern({memory.data(), count}, address, pass, {tallies.data(), pass});
  }
  const std::vector<Tally> found = fetch(tallies, passes);
  for (Index pass = 0; pass < passes; ++pass) EXPECT_EQ(found[pass].wrong_words, pass == 3);
  EXPECT_EQ(found[3].index, count - 1);
  EXPECT_EQ(found[3].expected, ~static_cast<Word>(address + count - 1));
  EXPECT_EQ(found[3].found, found[3].expected ^ 1);
}

TEST_P(Burning, AResultPassesOnlyOnce) {
  constexpr Index count = 3 * spoiling_stride;
  const device::Buffer<Word> answer(kernels().device(), count);
  const device::Buffer<Word> result(kernels().device(), count);
  const device::Buffer<Tally> tallies = empty_tallies(3);
  for (Word* words : {answer.data(), result.data()}) kernels().write_pattern({words, count}, 0, 0);
  for (const Index round : {0, 1, 2}) {
    kernels().compare({result.data(), count}, answer.data(), {tallies.data(), round});
  }
  EXPECT_THAT(fetch(tallies, 3),
              ElementsAre(Field(&Tally::wrong_words, 0), Field(&Tally::wrong_words, 3),
                          Field(&Tally::wrong_words, 3)));
}

INSTANTIATE_TEST_SUITE_P(, Burning, testing::Values("cpu", "simulated", "opencl", "cuda"),
                         [](const auto& instance) { return instance.param; });

TEST(BurnKernels, CompileForCuda) {
  device::RuntimeModule* nvrtc = nullptr;
  try {
    nvrtc = &device::load_module<device::RuntimeModule>("runtime-cuda");
  } catch (const DeviceError& error) {
    GTEST_SKIP() << error.what();
  }
  EXPECT_THAT(nvrtc->compile(gpu_source().whole_text(), "sm_90"), testing::StartsWith("\177ELF"));
}

/// The host's kernels, as a device with tensor cores, and with the defects that a test gives it.
class Imitation final : public Kernels {
 public:
  explicit Imitation(device::Device& device) : Kernels(device), host_(make_host_kernels(device)) {}

  void write_pattern(Words words, Index address, Index pass) override {
    host_->write_pattern(words, address, pass);
    last_slab = words;
  }
  void advance_pattern(Words words, Index address, Index pass, TallySlot slot) override {
    host_->advance_pattern(words, address, pass, slot);
  }
  void compare(Words found, const Word* expected, TallySlot slot) override {
    host_->compare(found, expected, slot);
  }
  void flip(Word* words, Index index, Word bits) override { host_->flip(words, index, bits); }
  [[nodiscard]] bool has_doubles() const override { return true; }
  [[nodiscard]] bool has_tensor_cores() const override { return true; }
  std::shared_ptr<std::byte> pinned(std::size_t bytes) override { return host_->pinned(bytes); }

  void multiply(const suite::Product& product) override {
    if (product.factors == suite::Factors::fp16) {
      device::launch(queue(), 1, [product](Index) { multiply_halves(product); });
    } else {
      host_->multiply(product);
    }
    after_product(product);
  }

  Transform plan(const fft::Problem& problem) override {
    if (!skips_transforms) return host_->plan(problem);
    const Index words = 2 * fft::volume(problem.axes) * fft::volume(problem.batch);
    return [this, words](const Word* input, Word* output) {
      if (input != output) queue().copy(device::Copy::array(input, output, words));
    };
  }

  std::function<void(const suite::Product&)> after_product = [](const suite::Product&) {};
  bool skips_transforms = false;
  Words last_slab;

 private:
  /// A' B, with the factors read by the standard's definition of the format.
  static void multiply_halves(const suite::Product& product) {
    const Index n = product.n;
    const auto widened = [&](const void* factor) {
      std::vector<float> values;
      for (const int bits : std::span(static_cast<const std::uint16_t*>(factor), n * n)) {
        const float size =
            std::ldexp(static_cast<float>(1024 + bits % 1024), (bits >> 10) % 32 - 25);
        values.push_back(bits >> 15 != 0 ? -size : size);
      }
      return values;
    };
    const std::vector<float> a = widened(product.a);
    const std::vector<float> b = widened(product.b);
    for (Index at = 0; at < n * n; ++at) {
      const float* const column = &a[at % n * n];
      static_cast<float*>(product.c)[at] =
          std::inner_product(column, column + n, &b[at / n * n], 0.0F);
    }
  }

  std::unique_ptr<Kernels> host_;
};

class ImitatedCard : public testing::Test {
 protected:
  test::SimulatedBackend simulation{test::Simulation{.capacity_bytes = 20 * mebibyte}};
  ContextState context{{.device = "cuda"}, simulation};
  Imitation card{context.place({})};
};

TEST_F(ImitatedCard, NineTenthsOfItsFreeMemoryAreFilled) {
  const History history = burn(context, card);
  EXPECT_THAT(history.faults, testing::IsEmpty());
  EXPECT_EQ(history.phases.at(1).load, "tensor");
  EXPECT_NEAR(filled_bytes(history) / mebibyte, 18, 0.05);
  EXPECT_GE(simulation.device().peak_bytes(), filled_bytes(history));
  EXPECT_EQ(simulation.device().used_bytes(), 0);
}

TEST_F(ImitatedCard, MemoryThatIsKeptForOthersCanLeaveTooLittle) {
  EXPECT_THROW(burn(context, card, {.reserved_bytes = 10 * mebibyte}), MemoryError);
}

TEST_F(ImitatedCard, TheHostRefusesProductsThatAreAlwaysWrongInTheSameWay) {
  card.after_product = [&](const suite::Product& product) {
    const bool is_double = product.factors == suite::Factors::fp64;
    card.flip(static_cast<Word*>(product.c), 7, Word{1} << (is_double ? 30 : 21));
  };
  const History history = burn(context, card);
  EXPECT_THAT(history.faults, ElementsAre(Field(&Fault::place, HasSubstr("row 7 of the first")),
                                          Field(&Fault::place, HasSubstr("row 14 of the first"))));
  EXPECT_THAT(history.phases,
              ElementsAre(Field(&PhaseStart::load, "fft"), Field(&PhaseStart::load, "memory")));
}

TEST_F(ImitatedCard, TheLeastBitOfALaterProductShows) {
  int products = 0;
  card.after_product = [&](const suite::Product& product) {
    if (++products == 3) card.flip(static_cast<Word*>(product.c), 2 * product.n + 5, 1);
  };
  EXPECT_THAT(burn(context, card).faults,
              ElementsAre(Field(&Fault::place, "row 5, column 2 of product 0")));
}

TEST_F(ImitatedCard, ALoadThatIsAlwaysWrongLeavesRoomForTheFaultsOfOthers) {
  int products = 0;
  card.after_product = [&](const suite::Product& product) {
    if (product.factors == suite::Factors::fp64 && ++products > 1) {
      card.flip(static_cast<Word*>(product.c), 0, 1);
    }
  };
  // Longer and longer, until even a slow machine has made more wrong products than are told.
  History history;
  for (double seconds = 0.2; products <= max_faults_reported + 2; seconds *= 2) {
    products = 0;
    history = burn(context, card, {.seconds = seconds, .inject_fault = true});
  }
  EXPECT_EQ(summarize(history)[0].wrong_steps, products - 1);
  EXPECT_EQ(std::ranges::count(history.faults, "dgemm", &Fault::load), max_faults_reported);
  EXPECT_EQ(std::ranges::count(history.faults, "memory", &Fault::load), 1);
}

TEST_F(ImitatedCard, ATransformThatDoesNothingIsNoRoundTrip) {
  card.skips_transforms = true;
  EXPECT_THAT(burn(context, card).faults,
              ElementsAre(Field(&Fault::place, HasSubstr("differs from its direct sums"))));
}

TEST_F(ImitatedCard, TheLastCellThatFadesDuringTheProductsIsFound) {
  card.after_product = [&](const suite::Product&) {
    const Words slab = std::exchange(card.last_slab, {});
    if (slab.data != nullptr) card.flip(slab.data, slab.count - 1, 1);
  };
  const History history = burn(context, card);
  ASSERT_EQ(history.faults.size(), 1);
  const auto last_byte = static_cast<double>(std::stoll(history.faults[0].place.substr(5), {}, 16));
  EXPECT_EQ(last_byte + 8, summarize(history).back().load.bytes);
}

TEST(BurnData, HasDenseMantissasAndBothSigns) {
  constexpr Index count = 10'000;
  double ones = 0;
  double sum = 0;
  for (Index k = 0; k < count; ++k) {
    ones += std::popcount(std::bit_cast<Word>(dense_random(2, k)) << 12);
    sum += dense_random(2, k);
  }
  EXPECT_NEAR(ones / count, 26, 0.2);
  EXPECT_NEAR(sum / count, 0, 0.03);
}

}  // namespace
}  // namespace yoke::burn
