#pragma once

// How ranks time and check work that they do together.

#include "core/stopwatch.hpp"
#include "suite/harness.hpp"
#include "suite/ranks/team.hpp"

namespace yoke::suite::joint {

/// One run of the work. It returns the seconds of each of its parts, the last being the one that
/// decides when to stop.
using Run = std::function<std::vector<double>()>;

/// Warms up, repeats `run` until every rank has enough trials, and returns those of each part. They
/// are all discarded if any rank's `check` fails.
std::vector<Trials> measure(Harness& harness, const std::string& route, const Run& run,
                            const Check& check);

/// Within a run: for each part, the seconds of the rank that took longest.
std::vector<double> slowest(const Harness& harness, std::vector<double> seconds);

/// A size that suits every rank.
Index min_of_all(Harness& harness, Index size);

/// By the host's clock, until the device has finished.
template <class Work>
double seconds_of(Harness& harness, const Work& work) {
  const Stopwatch clock;
  work();
  harness.finish();
  return clock.seconds();
}

/// Queues the upload of a part from the array's host copy. On the CPU they are the same memory.
template <class T>
void upload(Harness& harness, const Data<T>& array, Range part) {
  if (harness.on_cpu()) return;
  harness.queue().upload(
      device::Copy::array(&array.on_host()[part.begin], array.data() + part.begin, part.size()),
      harness.threads());
}

template <class T>
void download(Harness& harness, const Data<T>& array, Range part) {
  if (harness.on_cpu()) return;
  harness.queue().download(
      device::Copy::array(array.data() + part.begin, &array.on_host()[part.begin], part.size()),
      harness.threads());
}

}  // namespace yoke::suite::joint
