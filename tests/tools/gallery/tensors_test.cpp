#include "gallery/tensors.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "yoke/error.hpp"

namespace yoke::io {
namespace {

using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::ThrowsMessage;

TensorModel model(std::string_view spelling) {
  const std::optional<TensorModel> parsed = parse_tensor_model(spelling);
  if (!parsed) throw InputError("no such model");
  return *parsed;
}

std::vector<std::vector<Index>> positions(const GeneratedCoordinates& tensor) {
  std::vector<std::vector<Index>> list(tensor.values.size());
  for (const auto& mode : tensor.coordinates) {
    for (std::size_t k = 0; k < list.size(); ++k) list[k].push_back(mode[k]);
  }
  return list;
}

/// Of length x u^power, the share that is below c is (c / length)^(1 / power).
void expect_power_law(const Array<std::int32_t>& mode, Index length, double power) {
  EXPECT_GE(std::ranges::min(mode), 0);
  EXPECT_LT(std::ranges::max(mode), length);
  for (const Index cut : {Index{1}, length / 10, length / 2}) {
    const auto below = std::ranges::count_if(mode, [cut](Index at) { return at < cut; });
    EXPECT_NEAR(static_cast<double>(below) / static_cast<double>(mode.size()),
                std::pow(static_cast<double>(cut) / static_cast<double>(length), 1 / power), 0.01);
  }
}

TEST(TensorGallery, TheStencilJoinsNodesThatAreAtMostAStepApartOnEachAxis) {
  for (const Index side : {1, 2, 5}) {
    std::vector<std::vector<Index>> expected;
    for (Index row = 0; row < side * side * side; ++row) {
      for (Index col = 0; col < side * side * side; ++col) {
        const auto gap = [&](Index step) {
          return std::abs(row / step % side - col / step % side);
        };
        if (std::max({gap(1), gap(side), gap(side * side)}) <= 1) expected.push_back({row, col});
      }
    }
    EXPECT_EQ(positions(generate_coordinates({.size = side})), expected);
  }
  EXPECT_EQ(model("gallery:Stencil").entries(), 478 * 478 * 478);
}

TEST(TensorGallery, EntriesAreSortedAndFollowTheirLaw) {
  for (const auto& [name, power] : {std::pair{"uniform,n=4000", 1},
                                    {"skewed,n=4000", 4},
                                    {"uber,entries=300000", 2},
                                    {"nips,entries=60000", 2},
                                    {"lbnl,entries=60000", 2},
                                    {"nell-2,entries=60000", 2}}) {
    SCOPED_TRACE(name);
    const GeneratedCoordinates tensor = generate_coordinates(model(name));
    EXPECT_TRUE(std::ranges::is_sorted(positions(tensor)));
    for (std::size_t mode = tensor.shape.size() == 2 ? 1 : 0; mode < tensor.shape.size(); ++mode) {
      expect_power_law(tensor.coordinates[mode], tensor.shape[mode], power);
    }
  }
}

TEST(TensorGallery, EveryFormHasTheSameEntries) {
  for (const char* name : {"stencil,grid=4", "skewed,n=50,degree=7"}) {
    const GeneratedRows rows = generate_rows(model(name));
    const GeneratedCoordinates tensor = generate_coordinates(model(name));
    const EntryList list = generate_entries(model(name));
    std::vector<int> row_of;
    for (int row = 0; row < rows.n; ++row) row_of.resize(rows.starts[row + 1], row);
    EXPECT_THAT(tensor.coordinates[0], ElementsAreArray(row_of));
    EXPECT_EQ(tensor.coordinates[1], rows.indices);
    EXPECT_THAT(list.coordinates[1], ElementsAreArray(rows.indices));
    EXPECT_EQ(tensor.values, rows.values);
    EXPECT_EQ(rows.values[9], 10);
    EXPECT_EQ(list.value<double>(9), 10);
  }
}

TEST(TensorGallery, DependsOnTheSeedAndNotOnTheThreads) {
  for (const std::string name : {"uniform,n=30000", "nips,entries=600000"}) {
    const EntryList alone = generate_entries(model(name), {.threads = 1});
    EXPECT_TRUE(generate_entries(model(name), {.threads = 3}) == alone);
    EXPECT_FALSE(generate_entries(model(name + ",seed=1")) == alone);
  }
}

TEST(TensorGallery, RefusesWhatItCannotMake) {
  EXPECT_FALSE(parse_tensor_model("cube"));
  for (const auto& test : {std::pair{"stencil,grid=1291", "grid must be from 1 to 1290"},
                           {"stencil,seed=1", "is not grid"},
                           {"uniform,n=2147483648", "n must be from 1 to 2147483647"},
                           {"skewed,degree=0", "degree must be from 1"},
                           {"skewed,entries=5", "not one of n, degree and seed"},
                           {"uber,n=5", "not one of entries and seed"},
                           {"uber,entries=-1", "in place of a whole number"},
                           {"uber", "no compressed rows"},
                           {"stencil,grid=500", "need starts of 64 bits"}}) {
    EXPECT_THAT([&] { generate_rows(model(test.first)); },
                ThrowsMessage<InputError>(HasSubstr(test.second)));
  }
  EXPECT_THROW(generate_coordinates(model("uber"), {.memory_limit = 1'000'000}), MemoryError);
  EXPECT_THROW(
      generate_coordinates(model("uber"),
                           {.threads = 1, .progress = [](const Progress&) { return false; }}),
      Cancelled);
}

}  // namespace
}  // namespace yoke::io
