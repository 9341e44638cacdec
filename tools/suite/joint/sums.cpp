// The sum, and the running sums, of one array of which each rank has an equal part.

#include "suite/joint/benchmarks.hpp"
#include "suite/joint/measure.hpp"
#include "suite/reduction/routes.hpp"
#include "suite/reduction/summands.hpp"

namespace yoke::suite::joint {
namespace {

/// The sum of the values of ranks 0 to this one, in log2(size) steps.
template <class T>
T sum_up_to_here(const comm::Group& ranks, T value) {
  for (int distance = 1; distance < ranks.size(); distance *= 2) {
    T earlier = 0;
    std::vector<comm::Send> sends;
    std::vector<comm::Receive> receives;
    if (ranks.rank() + distance < ranks.size()) {
      sends.push_back({ranks.rank() + distance, std::as_bytes(std::span(&value, 1))});
    }
    if (ranks.rank() >= distance) {
      receives.push_back({ranks.rank() - distance, std::as_writable_bytes(std::span(&earlier, 1))});
    }
    ranks.exchange(std::move(sends), std::move(receives));
    value += earlier;
  }
  return value;
}

/// The seconds of a run on one rank.
struct Laps {
  double kernel = 0;
  double bus = 0;
  double messages = 0;

  /// The times of the four rows that `Part::report` makes.
  [[nodiscard]] std::vector<double> of_slowest_rank(const Harness& harness) const {
    return slowest(harness, {kernel, kernel + bus, messages, kernel + bus + messages});
  }
};

/// This rank's summands.
template <class T>
class Part {
 public:
  Part(Harness& harness, const std::array<Index, 4>& shoc_bytes)
      : harness_(harness),
        count_(min_of_all(harness, harness.settings().choose({.smoke = 10'007 * sizeof(T),
                                                              .shoc = shoc_bytes,
                                                              .own = harness.large_bytes()})) /
               Index{sizeof(T)}),
        first_(harness.team().ranks().rank() * count_),
        values_(harness.input<T>(count_, [this](Index k) { return summand(k); })),
        sum_(reduction::sum_route(harness, values_, total_)) {
    harness.fill(total_.storage(), 0xff);
  }

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Index first() const { return first_; }
  [[nodiscard]] const Data<T>& values() const { return values_; }
  [[nodiscard]] const std::string& route() const { return sum_.name; }

  [[nodiscard]] T summand(Index k) const {
    return static_cast<T>(reduction::height(first_ + k) - reduction::height(first_ + k - 1));
  }

  /// From the host's array to a number on the host. The ranks then wait for each other, so that the
  /// message time excludes waiting for the slowest device.
  T add_up(Laps& laps) const {
    laps.bus += seconds_of(harness_, [&] { upload(harness_, values_, {0, count_}); });
    laps.kernel += seconds_of(harness_, sum_.run);
    laps.bus += seconds_of(harness_, [&] { download(harness_, total_, {0, 1}); });
    harness_.team().ranks().barrier();
    return total_.on_host()[0];
  }

  void report(const std::string& test, const std::string& collective,
              std::span<const Trials> trials) const {
    const int ranks = harness_.team().ranks().size();
    const auto row = [&](const std::string& name, double bytes_per_rank, const Trials& part) {
      harness_.report(
          {fmt::format("{}-{}-{}", test, by_precision<T>("SP", "DP"), name),
           fmt::format("{}_itemsPerRank", count_), "GB/s", ranks * bytes_per_rank / 1e9},
          {part});
    };
    row("Kernel", values_.bytes(), trials[0]);
    if (!harness_.on_cpu()) row("Kernel+PCIe", values_.bytes(), trials[1]);
    row(collective, sizeof(T), trials[2]);
    row("Overall", values_.bytes(), trials[3]);
  }

 private:
  Harness& harness_;
  Index count_;
  Index first_;
  Data<T> values_;
  Data<T> total_ = harness_.scratch<T>(1);
  Route sum_;
};

template <class T>
void reduce_in(Harness& harness) {
  const comm::Group& ranks = harness.team().ranks();
  const Part<T> part(harness, {1 << 20, 8 << 20, 64 << 20, 128 << 20});
  T total = std::numeric_limits<T>::quiet_NaN();
  const Run run = [&] {
    Laps laps;
    const T own = part.add_up(laps);
    const Stopwatch clock;
    total = sum_up_to_here(ranks, own);
    ranks.broadcast(std::span(&total, 1), ranks.size() - 1);
    laps.messages = clock.seconds();
    return laps.of_slowest_rank(harness);
  };
  const Check check = [&] {
    return compare(harness.with_fault(std::span(&total, 1)), 1,
                   [&](Index) { return reduction::sum_up_to(ranks.size() * part.count() - 1); });
  };
  part.report("AllReduce", "MPI_Allreduce", measure(harness, part.route(), run, check));
}

/// A rank adds the sum of all earlier parts to its first summand, and scans as if it were alone.
template <class T>
void scan_in(Harness& harness) {
  const Part<T> part(harness, {1 << 20, 8 << 20, 32 << 20, 64 << 20});
  const Data<T> sums = harness.scratch<T>(part.count());
  harness.fill(sums.storage(), 0xff);
  const Route scan = reduction::scan_route(harness, part.values(), sums);
  const Run run = [&, &first_summand = part.values().on_host()[0]] {
    Laps laps;
    first_summand = part.summand(0);
    const T own = part.add_up(laps);
    const Stopwatch clock;
    first_summand += sum_up_to_here(harness.team().ranks(), own) - own;
    laps.messages = clock.seconds();
    laps.bus += seconds_of(harness, [&] { upload(harness, part.values(), {0, 1}); });
    laps.kernel += seconds_of(harness, scan.run);
    laps.bus += seconds_of(harness, [&] { download(harness, sums, {0, sums.size()}); });
    return laps.of_slowest_rank(harness);
  };
  const Check check = [&] {
    return compare(harness.fetch(sums), harness.threads(),
                   [&](Index k) { return reduction::sum_up_to(part.first() + k); });
  };
  part.report("TPScan", "MPI_ExScan", measure(harness, scan.name, run, check));
}

}  // namespace

void run_reduction(Harness& harness) {
  harness.for_each_precision([&]<class T>(T) { reduce_in<T>(harness); });
}

void run_scan(Harness& harness) {
  harness.for_each_precision([&]<class T>(T) { scan_in<T>(harness); });
}

}  // namespace yoke::suite::joint
