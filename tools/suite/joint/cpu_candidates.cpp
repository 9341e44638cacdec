#include <numeric>

#include "suite/joint/candidates.hpp"
#include "suite/qtc/growth.hpp"

namespace yoke::suite::joint {
namespace {

class CpuCandidates final : public Candidates {
 public:
  CpuCandidates(int threads, const qtc::Problem& problem, std::span<const int> seeds,
                std::span<std::int32_t> labels)
      : threads_(threads), problem_(problem), all_seeds_(seeds), labels_(labels) {
    std::ranges::transform(problem.points, free_.packed_points.begin(), &qtc::Point::packed);
  }

  void start() override {
    std::ranges::fill(labels_, qtc::unclustered);
    std::iota(free_.keys.begin(), free_.keys.begin() + problem_.size(), 0);
    seeds_.assign(all_seeds_.begin(), all_seeds_.end());
    stale_ = seeds_;
    clusters_ = 0;
  }

  void grow_stale() override {
    for_each_task(std::ssize(stale_), threads_, [&](Index k, int thread) {
      grow(problem_, free_, stale_[k], scratch_[thread], members_[stale_[k]]);
    });
  }

  Candidate largest() override {
    Candidate best;
    for (const int seed : seeds_) {
      const Candidate each{static_cast<int>(members_[seed].size()), seed};
      if (each.beats(best)) best = each;
    }
    return best;
  }

  void get_members(int seed, Members& members) override {
    for (const int point : members_[seed]) members[point / 32] |= 1U << point % 32;
  }

  void take(Candidate winner, const Members& members) override {
    const auto is_taken = [&](int point) { return (members[point / 32] >> point % 32 & 1) != 0; };
    for (int point = 0; point < problem_.size(); ++point) {
      if (!is_taken(point)) continue;
      labels_[point] = clusters_;
      free_.keys[point] = qtc::FreePoints::no_key;
    }
    ++clusters_;
    std::erase_if(seeds_, is_taken);
    stale_.clear();
    std::ranges::copy_if(seeds_, std::back_inserter(stale_), [&](int seed) {
      return problem_.can_meet(seed, winner.seed) && std::ranges::any_of(members_[seed], is_taken);
    });
  }

  void bring_back_labels() override {}  // they are on the host

 private:
  int threads_;
  const qtc::Problem& problem_;
  std::span<const int> all_seeds_;
  std::span<std::int32_t> labels_;
  qtc::FreePoints free_{problem_.size()};
  std::vector<qtc::FreePoints> scratch_ = std::vector(threads_, free_);
  std::vector<std::vector<std::uint16_t>> members_{problem_.points.size()};
  std::vector<int> seeds_;
  std::vector<int> stale_;
  int clusters_ = 0;
};

}  // namespace

std::unique_ptr<Candidates> candidates_on_cpu(Harness& harness, const qtc::Problem& problem,
                                              std::span<const int> seeds,
                                              const Data<std::int32_t>& labels) {
  return std::make_unique<CpuCandidates>(harness.threads(), problem, seeds, labels.on_host());
}

}  // namespace yoke::suite::joint
