// The kernels of qtc/kernels.cl, on some of the seeds. Any other seed has an empty candidate, which
// never wins or goes stale. Another rank's winner is written in its place just before it is taken.

#include "suite/joint/candidates.hpp"
#include "suite/joint/measure.hpp"
#include "suite/qtc/kernels.hpp"

namespace yoke::suite::joint {
namespace {

class DeviceCandidates final : public Candidates {
 public:
  DeviceCandidates(Harness& harness, const qtc::Problem& problem, std::span<const int> seeds,
                   Data<std::int32_t> labels)
      : harness_(harness), seeds_(seeds), kernels_(harness, problem, std::move(labels)) {}

  void start() override {
    upload(harness_, kernels_.points, {0, kernels_.count});
    kernels_.start();
    harness_.fill(kernels_.rows.storage(), 0);
    harness_.fill(kernels_.sizes.storage(), 0);
    std::ranges::copy(seeds_, kernels_.stale.on_host().begin());
    if (!seeds_.empty()) upload(harness_, kernels_.stale, {0, std::ssize(seeds_)});
    kernels_.progress.on_host()[0] = {.stale_count = static_cast<int>(seeds_.size())};
    upload(harness_, kernels_.progress, {0, 1});
  }

  void grow_stale() override { kernels_.grow(); }

  Candidate largest() override {
    download(harness_, kernels_.sizes, {0, kernels_.count});
    harness_.finish();
    const std::span sizes = kernels_.sizes.on_host();
    Candidate best;
    for (const int seed : seeds_) {
      if (const Candidate each{sizes[seed], seed}; each.beats(best)) best = each;
    }
    return best;
  }

  void get_members(int seed, Members& members) override {
    harness_.queue().download(device::Copy::array(row_of(seed), members.data(), words()), 1);
    harness_.finish();
  }

  void take(Candidate winner, const Members& members) override {
    taken_ = members;
    harness_.queue().upload(device::Copy::array(taken_.data(), row_of(winner.seed), words()), 1);
    kernels_.sizes.on_host()[winner.seed] = winner.size;
    upload(harness_, kernels_.sizes, {winner.seed, winner.seed + 1});
    kernels_.take_largest();
  }

  void bring_back_labels() override { download(harness_, kernels_.labels, {0, kernels_.count}); }

 private:
  [[nodiscard]] Index words() const { return ceil_div(kernels_.count, 32); }
  [[nodiscard]] std::uint32_t* row_of(int seed) const {
    return kernels_.rows.data() + seed * words();
  }

  Harness& harness_;
  std::span<const int> seeds_;
  Members taken_;  // outlives its copy to the device
  qtc::Kernels kernels_;
};

}  // namespace

std::unique_ptr<Candidates> candidates_on_device(Harness& harness, const qtc::Problem& problem,
                                                 std::span<const int> seeds,
                                                 const Data<std::int32_t>& labels) {
  return std::make_unique<DeviceCandidates>(harness, problem, seeds, labels);
}

}  // namespace yoke::suite::joint
