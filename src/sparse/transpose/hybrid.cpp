#include "sparse/transpose/hybrid.hpp"

#include <atomic>
#include <cmath>
#include <cstring>
#include <future>

#include "core/array.hpp"
#include "core/parallel.hpp"
#include "sparse/transpose/gpu/staged.hpp"
#include "sparse/transpose/slabs.hpp"
#include "sparse/transpose/tensor.hpp"
#include "yoke/error.hpp"

namespace yoke::transpose {
namespace {

using namespace std::chrono_literals;

Index slab_bytes(const gpu::Sorter& sorter, const TensorJob& job, Index entries) {
  return gpu::StagedTranspose::device_bytes(sorter, InPlaceJob(job, {0, entries}).job());
}

/// How many slabs the GPU's share needs. Two must fit, with room for a slab that comes out large.
Index count_gpu_slabs(const Call& call, const Placement& placement, const TensorJob& job) {
  const gpu::Sorter sorter = call.sorter(*placement.gpu);
  const auto bytes_with = [&](Index slabs) {
    const double entries =
        placement.gpu_share * real_product(job.pattern.entries, 1.25) / static_cast<double>(slabs);
    return real_product(2, slab_bytes(sorter, job, static_cast<Index>(entries) + 2));
  };
  const double budget = call.context().budget(*placement.gpu);
  Index slabs = 4;  // so that copies in, sorts and copies out overlap
  while (slabs < Slabs::most && bytes_with(slabs) > budget)
    slabs = std::min(slabs + slabs / 4, Slabs::most);
  call.context().require_memory(*placement.gpu, bytes_with(slabs), Call::purpose);
  return slabs;
}

/// Drives the GPU through the first slabs, on a thread of its own. Each of two queues has a half of
/// the device memory, so one slab is sorted while another is copied.
class SlabStream {
 public:
  SlabStream(const Call& call, device::Device& gpu, const TensorJob& job, const Slabs& slabs,
             Index count, int threads)
      : gpu_(gpu), job_(job), slabs_(slabs), count_(count), threads_(threads) {
    const gpu::Sorter sorter = call.sorter(gpu);
    for (Index slab = 0; slab < count; ++slab) {
      half_bytes_ = std::max(half_bytes_, slab_bytes(sorter, job, slabs.entries(slab).size()));
    }
    memory_ = call.workspace(gpu)(2 * half_bytes_);
    running_ = std::async(std::launch::async, [this] { run(); });
  }

  ~SlabStream() {
    is_stopped_ = true;
    if (running_.valid()) running_.wait();
    gpu_.abandon();
  }
  SlabStream(const SlabStream&) = delete;
  SlabStream& operator=(const SlabStream&) = delete;

  [[nodiscard]] Index entries_done() const { return entries_done_; }

  /// Passes on the thread's exception.
  void finish(Ledger& ledger, const std::function<void()>& poll) {
    while (running_.wait_for(50ms) != std::future_status::ready) poll();
    running_.get();
    for (const Step& step : ledger_.steps()) ledger.add(step);
  }

 private:
  void run() {
    const auto await = [this](const device::Event& event) {
      do {
        if (is_stopped_) throw Cancelled();
      } while (!event.wait_for(50ms));
    };
    std::array<gpu::Sorter, 2> sorters{{{gpu_, device::Priority::high, ledger_, await},
                                        {gpu_, device::Priority::medium, ledger_, await}}};
    std::array<std::optional<gpu::StagedTranspose>, 2> in_flight;
    for (Index slab = 0; slab <= count_; ++slab) {
      const Index half = slab % 2;
      if (slab < count_) {
        const InPlaceJob part(job_, slabs_.entries(slab));
        in_flight.at(half).emplace(sorters.at(half), part.job(), memory_ + half * half_bytes_,
                                   threads_);
      }
      if (const std::optional<gpu::StagedTranspose>& earlier = in_flight.at(1 - half)) {
        if (!earlier->finish()) throw InputError("the output changed while it was being sorted");
        entries_done_ = slabs_.entries(slab - 1).end;
      }
    }
  }

  device::Device& gpu_;
  const TensorJob& job_;
  const Slabs& slabs_;
  Index count_;
  int threads_;
  Index half_bytes_ = 0;
  std::byte* memory_ = nullptr;
  Ledger ledger_;
  std::atomic<bool> is_stopped_ = false;
  std::atomic<Index> entries_done_ = 0;
  std::future<void> running_;
};

/// The CPU cannot sort in place, so it reads from a copy.
void sort_on_cpu(const TensorJob& job, int threads, const Poll& poll) {
  const Index entries = job.pattern.entries;
  std::vector<Array<std::byte>> copies;
  const auto copy = [&](const void* array, Index item_bytes) -> const void* {
    std::byte* const room = copies.emplace_back(entries * item_bytes).data();
    for_each_range(entries * item_bytes, threads, [&](Range part) {
      std::copy_n(static_cast<const std::byte*>(array) + part.begin, part.size(),
                  room + part.begin);
    });
    return room;
  };
  std::vector<IndexArray> coordinates;
  for (const IndexArray mode : job.pattern.coordinates) {
    with_indices(mode, [&]<class Int>(const Int* at) {
      coordinates.emplace_back(static_cast<const Int*>(copy(at, sizeof(Int))));
    });
  }
  MovedValues values = job.values;
  values.from = copy(values.from, static_cast<Index>(values.bytes));
  permute_modes({job.pattern.shape, entries, coordinates}, job.modes, job.output, values, threads,
                poll);
  conjugate_output(values, entries, threads);
}

/// The entries of a matrix as coordinates, and room for the first mode of their transpose.
template <class Int>
void sort_as_coordinates(const Call& call, const Placement& placement, const MatrixJob& job) {
  const auto& [lines, length, starts, indices, memory, entries] = job.pattern;
  call.context().require_host_memory(real_product(2, job.entries, sizeof(Int)), Call::purpose);
  Array<Int> line_of(job.entries);
  Array<Int> keys(job.entries);
  call.cpu_step("expand", real_product(job.entries, sizeof(Int)), [&] {
    for_each_index(lines, call.threads(), [&](Index line) {
      std::fill(line_of.begin() + index_at(job.pattern.starts, line),
                line_of.begin() + index_at(job.pattern.starts, line + 1), static_cast<Int>(line));
    });
  });
  const std::array shape{lines, length};
  const std::array<IndexArray, 2> from{line_of.data(), indices};
  const std::array<IndexOutput, 2> to{keys.data(), job.output.indices};
  sort_in_slabs(call, placement,
                TensorJob{{shape, job.entries, from}, std::array{1, 0}, to, job.values});
  call.cpu_step("compress", real_product(job.entries, sizeof(Int)), [&] {
    for_each_range(job.pattern.length + 1, call.threads(), [&](Range own) {
      Index k = std::ranges::lower_bound(keys, own.begin) - keys.begin();
      for (Index key = own.begin; key < own.end; ++key) {
        while (k < job.entries && keys[k] < key) ++k;
        set_index(job.output.starts, key, k);
      }
    });
  });
}

}  // namespace

void sort_in_slabs(const Call& call, const Placement& placement, const TensorJob& job) {
  const Index entries = job.pattern.entries;
  if (entries == 0) return;
  const bool is_shared = placement.gpu_share < 1;
  const Index gpu_slabs = count_gpu_slabs(call, placement, job);
  std::vector<double> cuts(gpu_slabs - (is_shared ? 0 : 1));
  for (Index k = 0; k < std::ssize(cuts); ++k)
    cuts[k] = placement.gpu_share * static_cast<double>(k + 1) / static_cast<double>(gpu_slabs);
  call.context().require_host_memory(
      Slabs::scratch_bytes(entries) +
          (1 - placement.gpu_share) * (bytes_to_permute_modes(entries) + job.bytes() / 2),
      Call::purpose);

  Rates& rates = Rates::of(call.context());
  std::optional<Slabs> slabs;
  rates.observe_cut(
      {Route::tensor, job.bytes()}, call.threads(),
      call.cpu_step("cut", job.bytes(), [&] { slabs.emplace(job, cuts, call.threads()); }));

  const int feeders = is_shared ? feeding_threads(call.threads()) : call.threads();
  SlabStream stream(call, *placement.gpu, job, *slabs, gpu_slabs, feeders);
  const auto report = [&](double cpu_fraction) {
    call.report(static_cast<double>(stream.entries_done()) / static_cast<double>(entries) +
                cpu_fraction * (1 - static_cast<double>(slabs->entries(gpu_slabs - 1).end) /
                                        static_cast<double>(entries)));
  };
  if (is_shared) {
    const InPlaceJob rest(job, slabs->entries(gpu_slabs));
    const Load load{Route::tensor, rest.job().bytes()};
    const int threads = std::max(call.threads() - feeders, 1);
    rates.observe_cpu(load, threads, call.cpu_step("transpose", load.bytes, [&] {
      sort_on_cpu(rest.job(), threads, report);
    }));
  }
  stream.finish(call.context().ledger(), [&] { report(1); });
}

void sort_in_slabs(const Call& call, const Placement& placement, const MatrixJob& job) {
  const bool is_wide =
      std::max(job.pattern.lines, job.pattern.length) > std::numeric_limits<std::int32_t>::max();
  (is_wide ? sort_as_coordinates<Index> : sort_as_coordinates<std::int32_t>)(call, placement, job);
}

}  // namespace yoke::transpose
