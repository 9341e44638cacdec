#include "sparse/transpose/hybrid.hpp"

#include <atomic>
#include <cmath>
#include <future>

#include "core/parallel.hpp"
#include "sparse/transpose/sample.hpp"
#include "sparse/transpose/selector.hpp"
#include "yoke/error.hpp"

namespace yoke::transpose {
namespace {

using namespace std::chrono_literals;

/// Each part has the input read once more.
constexpr Index max_parts = 4096;

Index column_bytes(const Parts& parts, Side side, Index count) {
  Index bytes = 0;
  for (const Index item_bytes : parts.item_bytes(side)) bytes += round_up(count * item_bytes, 256);
  return bytes;
}

Destination destination_in(std::byte* memory, const Parts& parts, Side side, Index capacity) {
  Destination to{.side = side, .capacity = capacity};
  gpu::Arena arena(memory);
  for (const Index bytes : parts.item_bytes(side))
    to.columns.push_back({arena.take_bytes(capacity * bytes), bytes});
  return to;
}

Selection selection_of(const Destination& filled, Index first) {
  Selection selection{filled.part, {first, first + filled.count}};
  for (const auto& column : filled.columns) selection.columns.push_back(column.items);
  return selection;
}

/// The most entries that the GPU takes at a time, and its memory for them.
struct GpuRoom {
  GpuRoom(const Call& call, device::Device& gpu, const Parts& parts) {
    const gpu::Sorter sorter = call.sorter(gpu);
    const auto bytes_for = [&](Index count) {
      return column_bytes(parts, Side::gpu, count) + parts.gpu_bytes(sorter, {}, count);
    };
    capacity = parts.entries();
    bytes = bytes_for(capacity);
    if (std::cmp_greater(bytes, gpu.workspace_bytes())) {
      const double budget = call.context().budget(gpu);
      const Index fitting =
          first_not(capacity, [&](Index k) { return real_product(bytes_for(k + 1)) <= budget; });
      capacity = std::max(fitting, ceil_div(capacity, max_parts));
      bytes = bytes_for(capacity);
    }
    memory = call.workspace(gpu)(bytes);
  }

  Index capacity;
  Index bytes;
  std::byte* memory;
};

class Hybrid {
 public:
  Hybrid(const Call& call, const Placement& placement, Parts& parts, const Load& load)
      : call_(call),
        gpu_(*placement.gpu),
        parts_(parts),
        load_(load),
        room_(call, gpu_, parts),
        sample_(parts, placement.gpu_share == 1 && fits()
                           ? 1
                           : Sample::size_per_part * ceil_div(parts.entries(), room_.capacity)),
        gpu_ranks_(
            std::max<Index>(std::llround(placement.gpu_share * real_product(sample_.size())), 1)),
        on_gpu_(destination_in(room_.memory, parts, Side::gpu, room_.capacity)) {}

  ~Hybrid() {
    is_stopped_ = true;
    if (feeding_.valid()) feeding_.wait();
    gpu_.abandon();
  }
  Hybrid(const Hybrid&) = delete;
  Hybrid& operator=(const Hybrid&) = delete;

  bool run() {
    const Stopwatch clock;
    if (!(gpu_ranks_ < sample_.size() ? run_shared() : run_on_gpu())) return false;
    for (Step step : ledger_.steps()) {
      if (step.name == "transpose") step.bytes = bytes_of(done_on_gpu_);
      call_.context().ledger().add(step);
    }
    if (fits() && on_cpu_.count == 0 && load_.packed_bytes < load_.bytes)
      Rates::of(call_.context()).observe_packed(load_, clock.seconds());
    return true;
  }

 private:
  /// Throws if the work must stop.
  using Checkpoint = std::function<void()>;

  bool run_on_gpu() {
    const Checkpoint checkpoint = [this] { report(0); };
    if (!select_next(nullptr, call_.threads(), checkpoint)) return false;
    finish_gpu_parts(call_.threads(), checkpoint);
    return true;
  }

  /// After the first upload, a thread of its own drives the GPU, and this one sorts and reports.
  bool run_shared() {
    make_room_on_cpu();
    const Stopwatch clock;
    if (!select_next(&on_cpu_, call_.threads(), [this] { call_.report(0); })) return false;
    SharedSeconds seconds{.upload = clock.seconds()};
    const int feeders = feeding_threads(call_.threads());
    feeding_ = std::async(std::launch::async, [this, feeders] {
      const Stopwatch own;
      finish_gpu_parts(feeders, [this] {
        if (is_stopped_) throw Cancelled();
      });
      return own.seconds();
    });
    seconds.cpu = sort_on_cpu(std::max(call_.threads() - feeders, 1));
    while (feeding_.wait_for(50ms) != std::future_status::ready) report(1);
    seconds.gpu = feeding_.get();
    if (fits())
      Rates::of(call_.context())
          .observe_shared(load_, bytes_of(done_on_gpu_) / load_.bytes, seconds);
    return true;
  }

  [[nodiscard]] bool fits() const { return room_.capacity == parts_.entries(); }

  [[nodiscard]] double bytes_of(Index count) const {
    return load_.bytes * real_product(count) / real_product(parts_.entries());
  }

  gpu::Sorter make_sorter(const Checkpoint& checkpoint) {
    return {gpu_, device::Priority::high, ledger_, [&checkpoint](const device::Event& event) {
              while (!event.wait_for(50ms)) checkpoint();
            }};
  }

  void report(double cpu_fraction) const {
    call_.report((real_product(done_on_gpu_.load()) + cpu_fraction * real_product(on_cpu_.count)) /
                 real_product(parts_.entries()));
  }

  /// Ten standard deviations to spare.
  void make_room_on_cpu() {
    const Index ranks = sample_.size() - gpu_ranks_;
    const double most = real_product(ranks + 30) + 10 * std::sqrt(ranks);
    make_room_on_cpu(std::min(
        parts_.entries(), static_cast<Index>(most) * ceil_div(parts_.entries(), sample_.size())));
  }

  void make_room_on_cpu(Index capacity) {
    const Index bytes = column_bytes(parts_, Side::cpu, capacity);
    call_.context().require_host_memory(real_product(bytes) + parts_.cpu_bytes(capacity),
                                        Call::purpose);
    cpu_memory_ = Array<std::byte>(bytes);
    on_cpu_ = destination_in(cpu_memory_.data(), parts_, Side::cpu, capacity);
    on_cpu_.part = sample_.part({gpu_ranks_, sample_.size()});
  }

  /// Uploads the GPU's next part. One that the sample made too large is halved.
  bool select_next(Destination* cpu, int threads, const Checkpoint& checkpoint) {
    const Index left = gpu_ranks_ - next_rank_;
    const double fill = fits() ? 1 : 0.93;
    const double fitting =
        fill * real_product(room_.capacity, sample_.size()) / real_product(parts_.entries());
    Index ranks = ceil_div(left, ceil_div(left, std::max<Index>(std::llround(fitting), 1)));
    for (;; ranks /= 2) {
      if (ranks == 0) throw MemoryError("no part of the transposition fits on " + gpu_.info().id());
      on_gpu_.part = sample_.part({next_rank_, next_rank_ + ranks});
      if (!upload(cpu, threads, checkpoint)) return false;
      if (cpu != nullptr && cpu->has_overflowed()) {
        make_room_on_cpu(cpu->count);
        if (!upload(cpu, threads, checkpoint)) return false;
      }
      const Index bytes = column_bytes(parts_, Side::gpu, room_.capacity) +
                          parts_.gpu_bytes(make_sorter(checkpoint), on_gpu_.part, on_gpu_.count);
      if (!on_gpu_.has_overflowed() && bytes <= room_.bytes) break;
    }
    next_rank_ += ranks;
    return true;
  }

  /// The host picks entries while earlier ones are on their way, so both steps take the whole time.
  bool upload(Destination* cpu, int threads, const Checkpoint& checkpoint) {
    const Stopwatch clock;
    gpu::Sorter sorter = make_sorter(checkpoint);
    const bool is_valid = select_entries(parts_, sorter.queue(), on_gpu_, cpu, threads, checkpoint);
    sorter.finish();
    const double sent = real_product(column_bytes(parts_, Side::gpu, on_gpu_.count));
    ledger_.add({.name = "select",
                 .device = "cpu",
                 .calls = 1,
                 .seconds = clock.seconds(),
                 .bytes = load_.bytes / 2});
    ledger_.add({.name = "upload",
                 .device = gpu_.info().id(),
                 .calls = 1,
                 .seconds = clock.seconds(),
                 .bytes = sent});
    return is_valid;
  }

  void finish_gpu_parts(int threads, const Checkpoint& checkpoint) {
    gpu::Sorter sorter = make_sorter(checkpoint);
    std::byte* const rest = room_.memory + column_bytes(parts_, Side::gpu, room_.capacity);
    while (true) {
      parts_.sort_on_gpu(sorter, selection_of(on_gpu_, done_on_gpu_), rest, threads);
      done_on_gpu_ += on_gpu_.count;
      if (next_rank_ == gpu_ranks_) return;
      if (!select_next(nullptr, threads, checkpoint))
        throw InputError("the pattern changed while it was being transposed");
    }
  }

  double sort_on_cpu(int threads) {
    return call_.cpu_step("transpose", bytes_of(on_cpu_.count), [&] {
      parts_.sort_on_cpu(selection_of(on_cpu_, parts_.entries() - on_cpu_.count), threads,
                         [this](double fraction) { report(fraction); });
    });
  }

  const Call& call_;
  device::Device& gpu_;
  Parts& parts_;
  Load load_;
  GpuRoom room_;
  Sample sample_;
  Index gpu_ranks_;  ///< the GPU's parts end at this entry of the sample
  Index next_rank_ = 0;
  Destination on_gpu_;
  Destination on_cpu_;
  Array<std::byte> cpu_memory_;
  Ledger ledger_;  ///< the GPU's
  std::atomic<Index> done_on_gpu_ = 0;
  std::atomic<bool> is_stopped_ = false;
  std::future<double> feeding_;
};

/// Whether the starts, which every part of a matrix has, take at most half of the GPU's memory.
bool leaves_room_for_entries(const Call& call, device::Device& gpu, const Parts& parts) {
  const Index bytes = 2 * parts.gpu_bytes(call.sorter(gpu), {}, 1);
  return std::cmp_less_equal(bytes, gpu.workspace_bytes()) ||
         real_product(bytes) <= call.context().budget(gpu);
}

/// The entries of a matrix as coordinates, and room for the first mode of their transpose.
template <class Int>
bool sort_as_coordinates(const Call& call, const Placement& placement, const MatrixJob& job) {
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
  const std::array modes{1, 0};
  const TensorJob tensor{{shape, job.entries, from}, modes, to, job.values};
  if (!sort_in_parts(call, placement, tensor, {Route::tensor, tensor.bytes()})) return false;
  call.cpu_step("compress", real_product(job.entries, sizeof(Int)), [&] {
    for_each_range(job.pattern.length + 1, call.threads(), [&](Range own) {
      Index k = std::ranges::lower_bound(keys, own.begin) - keys.begin();
      for (Index key = own.begin; key < own.end; ++key) {
        while (k < job.entries && keys[k] < key) ++k;
        set_index(job.output.starts, key, k);
      }
    });
  });
  return true;
}

}  // namespace

bool sort_in_parts(const Call& call, const Placement& placement, const TensorJob& job,
                   const Load& load) {
  if (job.pattern.entries == 0) return true;
  if (std::ranges::min(job.pattern.shape) == 0) return false;
  return Hybrid(call, placement, *parts_of(job), load).run();
}

bool sort_in_parts(const Call& call, const Placement& placement, const MatrixJob& job,
                   const Load& load) {
  const Index lines = std::max(job.pattern.lines, job.pattern.length);
  std::unique_ptr<Parts> parts;
  if (job.entries > 0 && job.pattern.length > 0 && lines < gpu::max_lines) {
    call.context().require_host_memory(real_product(2, job.pattern.lines, sizeof(Index)),
                                       Call::purpose);
    parts = parts_of(job);
  }
  if (!parts || !leaves_room_for_entries(call, *placement.gpu, *parts)) {
    const bool is_wide = lines > std::numeric_limits<std::int32_t>::max();
    return (is_wide ? sort_as_coordinates<Index>
                    : sort_as_coordinates<std::int32_t>)(call, placement, job);
  }
  if (!Hybrid(call, placement, *parts, load).run()) return false;
  set_index(job.output.starts, 0, 0);
  set_index(job.output.starts, job.pattern.length, job.entries);
  return true;
}

}  // namespace yoke::transpose
