#include <algorithm>
#include <bit>
#include <cmath>

#include "core/random.hpp"
#include "support/property.hpp"
#include "tools/io/entry_files.hpp"

namespace yoke::test {
namespace {

using Kind = io::ValueType::Kind;

/// Its values have any bits but those of a NaN, whose payload no text holds.
io::EntryList any_list(int order, Index longest, io::ValueType type) {
  SplitMix random(any_between(0, 1 << 30));
  const int entries = any_between(1, 12);
  io::EntryList list{.type = type};
  for (int mode = 0; mode < order; ++mode) {
    list.shape.push_back(1 + random.below(longest));
    for (Index& k : list.coordinates.emplace_back(entries)) k = random.below(list.shape.back());
  }
  while (std::ssize(list.values) < entries * type.bytes) {
    if (const auto bits = random(); !std::isnan(std::bit_cast<double>(bits)))
      list.append_value(bits);
  }
  list.values.resize(entries * type.bytes);
  return list;
}

TEST(EntryProperty, TextReadsBackWithTheSameBits) {
  expect_always([] {
    const bool is_tns = any_between(0, 1) == 1;
    std::vector<io::ValueType> types = {{Kind::integer, 8}, {Kind::real, 8}};
    if (!is_tns) types.insert(types.end(), {{Kind::complex, 16}, {Kind::pattern, 0}});
    const io::EntryList list = any_list(is_tns ? any_between(1, 20) : 2,
                                        any_of<Index>({3, 1'000'000'000'000}), any_of(types));
    EntryFiles files;
    const auto format = is_tns ? io::EntryFormat::tns : io::EntryFormat::matrix_market;
    RC_ASSERT(files.read(files.write({list, format})).list == list);
  });
}

/// Small numbers often look like a size line or a header.
TEST(EntryProperty, ATnsOfSmallNumbersReadsBackWithNoHints) {
  expect_always([] {
    io::EntryList list = any_list(any_between(1, 3), 3, {Kind::integer, 8});
    list.resize(std::min<Index>(list.entries(), any_between(0, 3)));
    for (Index k = 0; k < list.entries(); ++k) list.set_value<Index>(k, any_between(0, 3));
    const EntryFiles files;
    RC_ASSERT(files.read(files.write({list})).list == list);
  });
}

TEST(EntryProperty, NpzKeepsItsLayoutAndType) {
  expect_always([] {
    const io::NpzLayout layout{any_of<std::string>({"coo", "csr", "csc"}), any_between(0, 1) == 1,
                               true};
    const auto type = any_of<io::ValueType>(
        {{Kind::integer, 1}, {Kind::unsigned_integer, 2}, {Kind::real, 4}, {Kind::complex, 16}});
    io::EntryList list = any_list(layout.format == "coo" ? any_between(1, 5) : 2, 9, type);
    if (layout.format != "coo") std::ranges::sort(list.coordinates[layout.format == "csr" ? 0 : 1]);
    EntryFiles files;
    const io::EntryFile file = files.read(files.write({list, io::EntryFormat::npz, layout}));
    RC_ASSERT(file.list == list && file.layout == layout);
  });
}

}  // namespace
}  // namespace yoke::test
