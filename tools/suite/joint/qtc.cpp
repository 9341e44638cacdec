// The clustering of qtc/problem.hpp. Each rank grows the candidates of every size-th seed, and in
// each round the rank with the largest tells the others its members.

#include "suite/joint/benchmarks.hpp"
#include "suite/joint/candidates.hpp"
#include "suite/joint/measure.hpp"
#include "suite/qtc/reference.hpp"
#include "suite/verify.hpp"

namespace yoke::suite::joint {
namespace {

/// The seconds of growing, of messages, of all the rounds, and of those with the copies.
std::vector<double> cluster(Harness& harness, const qtc::Problem& problem, Candidates& candidates) {
  const comm::Group& ranks = harness.team().ranks();
  const double uploading = seconds_of(harness, [&] { candidates.start(); });
  const Stopwatch clock;
  double growing = 0;
  double messages = 0;
  // Each round removes points, so only a faulty device reaches this bound.
  for (Index round = 0; round < problem.size(); ++round) {
    growing += seconds_of(harness, [&] { candidates.grow_stale(); });
    Candidate winner = candidates.largest();
    messages += seconds_of(harness, [&] {
      ranks.all_merge(std::span(&winner, 1),
                      [](std::span<Candidate> own, std::span<const Candidate> other) {
                        if (other[0].beats(own[0])) own[0] = other[0];
                      });
    });
    if (winner.size <= 1) break;
    const int owner = winner.seed % ranks.size();
    Members members(ceil_div(problem.size(), 32));
    if (owner == ranks.rank()) candidates.get_members(winner.seed, members);
    messages += seconds_of(harness, [&] { ranks.broadcast(std::span(members), owner); });
    candidates.take(winner, members);
  }
  const double rounds = clock.seconds();
  const double downloading = seconds_of(harness, [&] { candidates.bring_back_labels(); });
  return slowest(harness, {growing, messages, rounds, uploading + rounds + downloading});
}

}  // namespace

void run_qtc(Harness& harness) {
  const comm::Group& ranks = harness.team().ranks();
  const qtc::Problem problem = qtc::make_problem(
      harness.settings(), min_of_all(harness, Index{harness.on_accelerator()}) > 0);
  const qtc::Reference reference =
      qtc::reference_clusters(problem, harness.threads(), [&](int thread) {
        if (thread == 0) harness.context().report({"QTC", 0});
      });
  std::vector<int> seeds;
  for (int seed = ranks.rank(); seed < problem.size(); seed += ranks.size()) seeds.push_back(seed);
  const Data<std::int32_t> labels = harness.scratch<std::int32_t>(problem.size());
  harness.fill(labels.storage(), 0xff);
  const std::unique_ptr<Candidates> candidates =
      (harness.on_cpu() ? candidates_on_cpu : candidates_on_device)(harness, problem, seeds,
                                                                    labels);

  const std::vector<Trials> parts = measure(
      harness, harness.on_cpu() ? simd_loops : shared_kernel,
      [&] { return cluster(harness, problem, *candidates); },
      [&] {
        return compare(harness.fetch(labels), 1, [&](Index k) { return reference.labels[k]; });
      });
  const auto report = [&](const char* name, bool is_derived, const Trials& trials) {
    harness.report({name, fmt::format("PointCount={}", problem.size()), "s", 1, true, is_derived},
                   {trials});
  };
  report("QTC_Algorithm", false, parts[2]);
  report("QTC_Kernel", true, parts[0]);
  report("QTC_Communic.", true, parts[1]);
  report("QTC+PCI_Trans.", true, parts[3]);
}

}  // namespace yoke::suite::joint
