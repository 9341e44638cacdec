#include "suite/bfs/search.hpp"

#include "suite/bfs/kernels.cl.hpp"

namespace yoke::suite::bfs {
namespace {

/// Appends to a queue that threads share, a batch at a time.
class Appender {
 public:
  Appender(std::int32_t* queue, std::atomic<Index>& size) : queue_(queue), size_(size) {}

  void add(std::int32_t vertex) {
    batch_[count_++] = vertex;
    if (count_ == std::ssize(batch_)) flush();
  }

  void flush() {
    std::copy_n(batch_.begin(), count_, queue_ + size_.fetch_add(count_));
    count_ = 0;
  }

 private:
  std::int32_t* queue_;
  std::atomic<Index>& size_;
  std::array<std::int32_t, 256> batch_{};
  Index count_ = 0;
};

/// Returns the size of the next frontier.
Index advance(const Search& search, std::uint32_t level, Index size, int threads) {
  const std::int32_t* const starts = search.starts.data();
  const std::int32_t* const neighbours = search.neighbours.data();
  const std::int32_t* const frontier = search.frontiers[level % 2].data();
  std::uint32_t* const distances = search.distances.data();
  std::atomic<Index> next_size = 0;
  const Index parts = size < 1024 ? 1 : parts_for(threads);
  for_each_task(parts, threads, [&](Index part, int) {
    Appender next(search.frontiers[1 - level % 2].data(), next_size);
    const Range range = even_part(size, parts, part);
    for (Index k = range.begin; k < range.end; ++k) {
      for (Index edge = starts[frontier[k]]; edge < starts[frontier[k] + 1]; ++edge) {
        const std::atomic_ref distance(distances[neighbours[edge]]);
        if (distance.load(std::memory_order_relaxed) == unreached &&
            distance.exchange(level + 1, std::memory_order_relaxed) == unreached) {
          next.add(neighbours[edge]);
        }
      }
    }
    next.flush();
  });
  return next_size;
}

}  // namespace

Route on_cpu(const Harness& harness, const Search& search) {
  return {plain_loops, [=, threads = harness.threads()] {
            for_each_index(search.distances.size(), threads,
                           [distances = search.distances.data()](Index vertex) {
                             distances[vertex] = vertex == 0 ? 0 : unreached;
                           });
            *search.frontiers[0].data() = 0;
            Index size = 1;
            for (std::uint32_t level = 0; size > 0; ++level) {
              size = advance(search, level, size, threads);
            }
          }};
}

/// Checking whether the frontier is empty costs as much as several launches. So the host checks
/// once per batch of levels, of which the last may have nothing to do.
Route by_shared_kernels(Harness& harness, const Search& search, Index lanes) {
  device::Program& program =
      harness.runtime().program({"bfs", embedded::bfs_kernels, {{"LANES", lanes}}});
  const Data<std::int32_t> sizes = harness.scratch<std::int32_t>(3);
  const std::shared_ptr<std::byte> pinned = harness.runtime().pinned(3 * sizeof(std::int32_t));
  const auto run = [=, &harness, &start = program.kernel("start"),
                    &advance = program.kernel("advance"), grid = harness.full_grid()] {
    auto* const seen_sizes = reinterpret_cast<std::int32_t*>(pinned.get());
    const std::uint32_t batch = harness.on_accelerator() && !harness.settings().smoke ? 32 : 4;
    device::Queue& queue = harness.queue();
    start(queue, grid, search.distances.data(), search.frontiers[0].data(), sizes.data(),
          static_cast<int>(search.distances.size()));
    std::uint32_t level = 0;
    do {
      for (const std::uint32_t end = level + batch; level < end; ++level) {
        advance(queue, grid, search.starts.data(), search.neighbours.data(),
                search.distances.data(), search.frontiers[level % 2].data(),
                search.frontiers[1 - level % 2].data(), sizes.data(), level);
      }
      queue.copy(device::Copy::array(sizes.data(), seen_sizes, 3));
      harness.finish();
    } while (seen_sizes[level % 3] > 0);
  };
  return {.name = shared_kernel, .run = run, .by_wall_clock = true};
}

}  // namespace yoke::suite::bfs
