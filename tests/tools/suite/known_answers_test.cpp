// MD, MD5Hash and QTC, against answers that owe nothing to their references.

#include <fmt/format.h>

#include <numeric>

#include "fixture.hpp"
#include "suite/md/reference.hpp"
#include "suite/md5/search.hpp"
#include "suite/qtc/clusterer.hpp"
#include "suite/qtc/reference.hpp"

namespace yoke::test {
namespace {

namespace md = suite::md;
namespace md5 = suite::md5;
namespace qtc = suite::qtc;
using testing::ElementsAreArray;

class KnownAnswers : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const std::string reason = why_absent(GetParam());
    if (!reason.empty()) GTEST_SKIP() << reason;
  }

  static void with_harness(void (*body)(suite::Harness&)) {
    CheckContext(GetParam()).run({.name = "test", .run = body}, {.size_class = 1});
  }
};

INSTANTIATE_TEST_SUITE_P(, KnownAnswers, testing::Values("cpu", "opencl", "cuda"),
                         [](const auto& instance) { return instance.param; });

class Md : public testing::Test {
 protected:
  Md() { atoms.list_neighbours(lists, 3); }

  [[nodiscard]] std::vector<int> neighbours_of(int atom) const {
    std::vector<int> neighbours(md::listed);
    for (int k = 0; k < md::listed; ++k) neighbours[k] = lists[k * atoms.size() + atom];
    return neighbours;
  }

  /// With `atom` moved along x by `shift`.
  [[nodiscard]] double distance(int atom, int other, double shift = 0) const {
    const auto d = [&](int axis) { return double{atoms[atom][axis]} - atoms[other][axis]; };
    return std::sqrt((d(0) + shift) * (d(0) + shift) + d(1) * d(1) + d(2) * d(2));
  }

  md::Atoms atoms{1000, 12};
  std::vector<std::int32_t> lists = std::vector<std::int32_t>(md::listed * atoms.size());
};

TEST_F(Md, ListsTheNearestAtoms) {
  for (int atom = 0; atom < atoms.size(); atom += 7) {
    std::vector<int> nearest(atoms.size());
    std::iota(nearest.begin(), nearest.end(), 0);
    std::erase(nearest, atom);
    std::ranges::stable_sort(nearest, {}, [&](int other) { return distance(atom, other); });
    nearest.resize(md::listed);
    std::ranges::sort(nearest);
    EXPECT_EQ(neighbours_of(atom), nearest) << atom;
  }
}

TEST_F(Md, TheForceIsTheSlopeOfThePotential) {
  const md::Reference reference = md::reference_forces(atoms, lists, 3);
  const auto potential = [](double r) { return std::pow(r, -12) / 8 - std::pow(r, -6) / 3; };
  constexpr double step = 1e-6;
  Index inside = 0;
  for (int atom = 0; atom < atoms.size(); ++atom) {
    double fall = 0;
    for (const int other : neighbours_of(atom)) {
      if (distance(atom, other) >= 4) continue;
      fall += potential(distance(atom, other, -step)) - potential(distance(atom, other, step));
      ++inside;
    }
    const md::Component& force = reference.forces[atom];
    EXPECT_NEAR(force.value, fall / (2 * step), 1e-6 * force.magnitude) << atom;
  }
  EXPECT_EQ(reference.pairs_inside, inside);
  EXPECT_LT(inside, std::ssize(lists));
}

std::string in_hex(const md5::Digest& digest) {
  std::string hex;
  for (int k = 0; k < 16; ++k) hex += fmt::format("{:02x}", digest[k / 4] >> k % 4 * 8 & 0xff);
  return hex;
}

TEST(Md5, GivesTheDigestsOfRfc1321) {
  for (const auto& [message, digest] : std::map<std::string, std::string>{
           {"", "d41d8cd98f00b204e9800998ecf8427e"},
           {"a", "0cc175b9c0f1b6a831c399e269772661"},
           {"abc", "900150983cd24fb0d6963f7d28e17f72"},
           {"message digest", "f96b697d7cb7938d525a2f31aaf161d0"},
           {"abcdefghijklmnopqrstuvwxyz", "c3fcd3d76192e4007dfb496cca67e13b"},
           {"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789",
            "d174ab98d277d9f5a5611c2c9f419d9f"},
           {"1234567890123456789012345678901234567890"
            "1234567890123456789012345678901234567890",
            "57edf4a22be3c955ac49da2e2107b67a"}}) {
    EXPECT_EQ(in_hex(md5::digest_of(message)), digest) << message;
  }
}

Index search(suite::Harness& harness, md5::Keys keys, const md5::Digest& digest) {
  const suite::Data<Index> found = harness.output<Index>(1);
  md5::search(harness, keys, digest, found).run();
  return harness.fetch(found)[0];
}

TEST_P(KnownAnswers, Md5FindsAbcFromItsPublishedDigest) {
  with_harness([](suite::Harness& harness) {
    const md5::Digest abc{0x98500190, 0xb04fd23c, 0x7d3f96d6, 0x727fe128};
    EXPECT_EQ(search(harness, {3, 100}, abc), 'a' + 100 * 'b' + 10'000 * 'c');
  });
}

TEST_P(KnownAnswers, Md5FindsLongKeysAndNoneForADigestThatIsOneBitOff) {
  with_harness([](suite::Harness& harness) {
    constexpr md5::Keys keys{7, 3};
    for (Index key = 0; key < keys.count(); key += 91) {
      md5::Digest digest = md5::digest_of(keys[key]);
      EXPECT_EQ(search(harness, keys, digest), key);
      digest[key % 4] ^= 1U << key % 32;
      EXPECT_EQ(search(harness, keys, digest), -1);
    }
  });
}

void expect_clusters(suite::Harness& harness, const qtc::Problem& problem,
                     const qtc::Labels& expected) {
  EXPECT_EQ(qtc::reference_clusters(problem, 3, [](int) {}).labels, expected);
  const auto labels = harness.output<std::int32_t>(problem.size());
  (harness.on_cpu() ? qtc::on_cpu : qtc::by_shared_kernel)(harness, problem, labels)();
  EXPECT_THAT(harness.fetch(labels), ElementsAreArray(expected));
}

// Points 2 to 5 span just the threshold, and are the only four that fit in it. The first candidate
// of point 0 is {0, 2, 3}, so it must grow again, to {0, 1}. That ties with {7, 8}, which are at
// one place, and the lower seed wins. Point 6 is alone.
TEST_P(KnownAnswers, QtcClustersAHandWorkedCase) {
  with_harness([](suite::Harness& harness) {
    const qtc::Problem problem{
        {{9, 0}, {0, 0}, {14, 0}, {19, 0}, {20, 8}, {21, 3}, {90, 90}, {50, 7}, {50, 7}}, 10};
    expect_clusters(harness, problem, {1, 1, 0, 0, 0, 0, qtc::unclustered, 2, 2});
  });
}

/// The definition, with nothing kept from one step to the next.
std::vector<int> candidate_from(int seed, const qtc::Problem& problem, std::vector<int> free) {
  std::vector<int> members;
  const auto farthest = [&](int point) {
    int most = 0;
    for (const int member : members) {
      most = std::max(most, distance_squared(problem.points[point], problem.points[member]));
    }
    return most;
  };
  for (int next = seed; farthest(next) <= problem.limit();) {
    members.push_back(next);
    std::erase(free, next);
    if (free.empty()) break;
    next = *std::ranges::min_element(free, {}, farthest);
  }
  return members;
}

qtc::Labels labels_by_definition(const qtc::Problem& problem) {
  qtc::Labels labels(problem.size(), qtc::unclustered);
  std::vector<int> free(problem.size());
  std::iota(free.begin(), free.end(), 0);
  for (int cluster = 0;; ++cluster) {
    std::vector<int> largest;
    for (const int seed : free) {
      const std::vector<int> candidate = candidate_from(seed, problem, free);
      if (candidate.size() > largest.size()) largest = candidate;
    }
    if (largest.size() < 2) return labels;
    for (const int member : largest) {
      labels[member] = cluster;
      std::erase(free, member);
    }
  }
}

TEST_P(KnownAnswers, QtcFollowsTheDefinitionWhereManyDistancesTie) {
  with_harness([](suite::Harness& harness) {
    qtc::Problem problem{qtc::clumped_points(300), qtc::greatest_threshold};
    for (qtc::Point& point : problem.points) point = {point.x / 73 * 73, point.y / 73 * 73};
    expect_clusters(harness, problem, labels_by_definition(problem));
  });
}

}  // namespace
}  // namespace yoke::test
