#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <limits>

#include "hpl/dat.hpp"
#include "support/property.hpp"
#include "tools/hpl/dat_text.hpp"
#include "yoke/error.hpp"

namespace yoke::hpl {
namespace {

using test::any_between;
using test::any_of;
using test::expect_always;
using test::Text;

/// Mostly small, since small values are valid in the most fields, and so hide a shift best.
int any_from(int min) {
  return min + any_of<int>({0, 0, 1, 1, 2, 64, std::numeric_limits<int>::max() - min});
}

int any_length() {
  return any_of<int>({1, 1, 1, 2, 3, 20});
}

template <class Value, class Generator>
std::vector<Value> any_list(Generator any_value) {
  std::vector<Value> values(any_length());
  for (Value& value : values) value = static_cast<Value>(any_value());
  return values;
}

Dat any_dat() {
  return {.output = static_cast<Output>(any_between(0, 2)),
          .sizes = any_list<std::int64_t>([] { return any_from(0); }),
          .block_sizes = any_list<std::int64_t>([] { return any_from(1); }),
          .mapping = static_cast<ProcessMapping>(any_between(0, 1)),
          .grids = any_list<GridShape>([] { return GridShape{any_from(1), any_from(1)}; }),
          .threshold = any_of<double>({1, 16, -16, 0, 1e-30, 1.0 / 3, 1e300}),
          .leaf_variants = any_list<PanelVariant>([] { return any_between(0, 2); }),
          .leaf_widths = any_list<int>([] { return any_from(1); }),
          .panel_splits = any_list<int>([] { return any_from(2); }),
          .recursive_variants = any_list<PanelVariant>([] { return any_between(0, 2); }),
          .broadcasts = any_list<Broadcast>([] { return any_between(0, 5); }),
          .lookahead_depths = any_list<int>([] { return any_from(0); }),
          .swap = static_cast<Swap>(any_between(0, 2)),
          .swap_threshold = any_from(0),
          .l1_storage = static_cast<Storage>(any_between(0, 1)),
          .u_storage = static_cast<Storage>(any_between(0, 1)),
          .equilibration = any_between(0, 1) == 1,
          .alignment = any_from(1)};
}

/// The file for `dat`, with or without the labels that help to show a shift.
Text any_text_for(const Dat& dat) {
  Text text(format_dat(dat));
  if (any_between(0, 1) == 0) return text;
  for (int number = 4; number <= 31; ++number) {
    const std::string line = text.line(number);
    std::size_t label = 0;
    while (line[label] != ' ' || line.find_first_of("0123456789", label) == label + 1) ++label;
    text.set(number, line.substr(0, label));
  }
  return text;
}

bool is_noticed(const Text& text) {
  try {
    return !parse_dat(text.str(), "HPL.dat").warnings.empty();
  } catch (const InputError&) {
    return true;
  }
}

TEST(DatProperty, WhatIsWrittenIsReadBack) {
  expect_always([] {
    const Dat dat = any_dat();
    RC_ASSERT(parse_dat(any_text_for(dat).str(), "HPL.dat") == dat);
  });
}

TEST(DatProperty, BlanksAndLineEndsChangeNothing) {
  expect_always([] {
    const Dat dat = any_dat();
    Text text = any_text_for(dat);
    for (int count = any_between(0, 4); count > 0; --count) text.insert(any_between(1, 32), " ");
    const auto blank = any_of<std::string>({" ", "   ", "\t", " \xc2\xa0"});
    std::string respaced;
    for (const char c : text.str(any_of<std::string>({"\n", "\r\n", "\r", "\n ", " \n\n"}))) {
      respaced += c == ' ' ? blank : std::string(1, c);
    }
    Dat read = parse_dat(respaced, "HPL.dat");
    read.grids_line = dat.grids_line;
    RC_ASSERT(read == dat);
  });
}

TEST(DatProperty, AnInsertedLineIsNoticed) {
  expect_always([] {
    Text text = any_text_for(any_dat());
    const int number = any_between(1, 31);
    RC_ASSERT(
        is_noticed(text.insert(number, any_of<std::string>({text.line(number), "1", "# note"}))));
  });
}

TEST(DatProperty, ADeletedLineIsNoticed) {
  expect_always([] {
    Text text = any_text_for(any_dat());
    text.insert(32, any_of<std::string>({"", "##### more #####"}));
    RC_ASSERT(is_noticed(text.erase(any_between(1, 31))));
  });
}

TEST(DatProperty, AnyBytesGiveValidSettingsOrAPrintableMessage) {
  expect_always([](const std::string& bytes) {
    const Text text = test::sample_dat().set(any_between(4, 31), bytes);
    Dat dat;
    try {
      dat = parse_dat(text.str(), "HPL.dat");
    } catch (const InputError& error) {
      dat.warnings = {error.what()};
    }
    for (const std::string& message : dat.warnings) {
      RC_ASSERT(message.starts_with("HPL.dat, line "));
      RC_ASSERT(std::ranges::all_of(message, [](char c) { return c >= ' ' && c <= '~'; }));
    }
    RC_ASSERT(parse_dat(format_dat(dat), "HPL.dat").warnings.empty());
  });
}

}  // namespace
}  // namespace yoke::hpl
