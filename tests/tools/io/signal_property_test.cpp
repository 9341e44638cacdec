#include <bit>
#include <cmath>

#include "io/formats/signal.hpp"
#include "support/property.hpp"
#include "yoke/error.hpp"

namespace yoke::io {
namespace {

using test::any_between;

const ReadOptions options;
const Job job("signal", "read", options);

Signal any_signal() {
  Signal signal{.shape = {any_between(1, 6)}, .is_complex = any_between(0, 1) == 1};
  const Index columns = any_between(1, 4);
  if (columns > 1) signal.shape.push_back(columns);
  signal.values.resize(signal.shape[0] * columns * signal.width());
  for (double& value : signal.values) {
    value = std::bit_cast<double>(
        *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>()));
    if (std::isnan(value)) value = -HUGE_VAL;
  }
  return signal;
}

SignalFormat any_format() {
  return static_cast<SignalFormat>(any_between(0, 2));
}

Signal read(const std::string& bytes, const TableOptions& table = {}) {
  MemoryInput input(bytes);
  return read_signal(input, {table}, job).signal;
}

TEST(SignalProperty, EveryFormatKeepsEveryBit) {
  test::expect_always([] {
    const Signal signal = any_signal();
    RC_ASSERT(read(write_signal(signal, any_format(), job),
                   {.decimal_mark = '.', .skip_rows = 0}) == signal);
  });
}

TEST(SignalColumns, ASpreadsheetsErrorIsNoCommentAndNoHeading) {
  EXPECT_THROW(read("1\n#DIV/0!\n3\n"), InputError);
  EXPECT_THROW(read("#N/A\n2\n3\n"), InputError);
  MemoryInput input("time,value\n#REF!,4\n1,5\n");
  EXPECT_EQ(read_signal(input, {.columns = {"1"}}, job).signal.values, (std::vector<double>{4, 5}));
}

TEST(SignalColumns, AFirstSampleThatIsMissingOrMistypedIsNoHeading) {
  for (const std::string first : {"n/a", "NA", "\"\"", "\u20130.5", "\uff11", "(0.5"}) {
    EXPECT_THROW(read("value\n" + first + "\n2\n3\n"), InputError) << first;
  }
  EXPECT_EQ(read("Na\n(mmol)\n2\n3\n").values, (std::vector<double>{2, 3}));
}

TEST(SignalColumns, OneColumnMayBeQuotedButHaveNoGap) {
  EXPECT_EQ(read("\"my value\"\n\"2\"\n\"3\"\n").values, (std::vector<double>{2, 3}));
  EXPECT_THROW(read("1\n\"\"\n3\n"), InputError);
}

TEST(SignalProperty, ADamagedFileIsRefusedOrFillsItsShape) {
  test::expect_always([] {
    std::string bytes = write_signal(any_signal(), any_format(), job);
    const int at = any_between(0, static_cast<int>(bytes.size()) - 1);
    bytes[at] = test::any_of<char>({',', ';', '\n', '"', '#', ' ', '9', 'j', '\0'});
    if (any_between(0, 1) == 1) bytes.resize(at);
    try {
      const Signal signal = read(bytes);
      Index count = 1;
      for (const Index length : signal.shape) count *= length;
      RC_ASSERT(count == signal.samples());
    } catch (const InputError& error) {
      RC_ASSERT(std::string(error.what()).starts_with("signal"));
    }
  });
}

}  // namespace
}  // namespace yoke::io
