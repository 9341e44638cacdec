#include "sparse/transpose/gpu/sorter.hpp"

#include <fmt/format.h>

#include "device/buffer.hpp"
#include "device/module.hpp"
#include "sparse/transpose/known_order.hpp"
#include "yoke/error.hpp"

namespace yoke::transpose::gpu {
namespace {

/// What a device keeps between transpositions.
struct Kit {
  explicit Kit(device::Device& device)
      : kernels(device.kernels<Kernels>([&] {
          return device::load_module<KernelModule>("transpose-" + device.info().backend)
              .make_kernels(device);
        })),
        findings(device, device::queue_count),
        statuses(device, device::queue_count) {}

  Kernels& kernels;
  device::Buffer<Survey::Findings> findings;
  device::Buffer<Status> statuses;
  std::array<bool, device::queue_count> is_status_clear{};
};

/// The modes that the input is sorted by, major first. A mode can come next unless it falls between
/// two entries that agree in all the modes so far.
std::vector<int> input_order(std::span<const unsigned> falling, std::span<const int> preferred) {
  std::vector<int> order;
  for (unsigned taken = 0;;) {
    unsigned barred = taken;
    for (unsigned differing = 0; differing < falling.size(); ++differing) {
      if ((differing & taken) == 0) barred |= falling[differing];
    }
    const auto next = std::ranges::find_if(preferred, [&](int mode) {
      return mode < Survey::tracked_modes && (barred >> mode & 1) == 0;
    });
    if (next == preferred.end()) return order;
    order.push_back(*next);
    taken |= 1U << *next;
  }
}

auto matrix_layout(const MatrixJob& job, const Kernels& kernels) {
  return [&](Arena& arena) { return schedule_matrix(job, kernels.tile_size(), arena); };
}

auto tensor_layout(const TensorJob& job, TensorOrder order, const Kernels& kernels) {
  return
      [&, order](Arena& arena) { return schedule_tensor(job, order, kernels.tile_size(), arena); };
}

}  // namespace

Sorter::Sorter(device::Device& device, device::Priority priority, Ledger& ledger, Await await)
    : device_(device),
      current_(device),
      queue_(device.queue(priority)),
      steps_(device, ledger),
      await_(std::move(await)) {
  Kit& kit = device.kernels<Kit>([&] { return std::make_unique<Kit>(device); });
  kernels_ = &kit.kernels;
  findings_ = kit.findings.data() + static_cast<int>(priority);
  status_ = kit.statuses.data() + static_cast<int>(priority);
  reports_ = &kernels_->reports(priority);
  is_status_clear_ = &kit.is_status_clear.at(static_cast<int>(priority));
  if (!*is_status_clear_) queue_.fill(status_, 0, sizeof(Status));
}

int* Sorter::fault() {
  *is_status_clear_ = false;
  return &status_->fault;
}

void Sorter::report() {
  map(1, Report{status_, &reports_->status});
}

template <class Enqueue>
Status Sorter::read_status(Enqueue meanwhile) {
  *is_status_clear_ = false;
  const device::EventPtr reported = queue_.record();
  meanwhile();
  await_(*reported);
  *is_status_clear_ = reports_->status.fault == no_fault;
  return reports_->status;
}

template <class Lay>
Index Sorter::measure(Lay lay) const {
  Arena arena;
  const Index tables = table_bytes(lay(arena));
  return arena.used() + round_up(tables, 256);
}

Index Sorter::scratch_bytes(const MatrixJob& job) const {
  if (job.entries == 0 || job.pattern.length == 0) return 0;
  const Index by_passes = measure(matrix_layout(job, *kernels_));
  Arena arena;
  const std::optional<Buckets> buckets = schedule_buckets(job, kernels_->tile_size(), arena);
  return std::max(by_passes, buckets ? arena.used() + kernels_->table_bytes(*buckets) : 0);
}

Index Sorter::scratch_bytes(const TensorJob& job) const {
  Index most = 0;
  for (Index end = 0; end <= std::ssize(job.modes) && job.pattern.entries > 0; ++end) {
    for (const Index begin : {Index{0}, std::min<Index>(end, 1)}) {
      most = std::max(most, measure(tensor_layout(job, {{begin, end}}, *kernels_)));
    }
  }
  return most;
}

void Sorter::start(const MatrixJob& job, const Scratch& scratch) {
  const Index lines = job.pattern.lines;
  const Index length = job.pattern.length;
  if (std::max(lines, length) >= max_lines) {
    throw DeviceError(fmt::format(
        "a GPU takes compressed matrices below {} rows and columns; give this one as coordinates",
        max_lines));
  }
  step({.name = "transpose", .bytes = job.bytes()}, [&] {
    if (job.entries > 0 && lines > 0 && length > 0) {
      std::byte* const memory = scratch(scratch_bytes(job));
      if (sort_by_buckets(job, memory)) return;
      Arena arena(memory);
      Schedule schedule = schedule_matrix(job, kernels_->tile_size(), arena);
      return run(std::move(schedule), arena.take_bytes(0));
    }
    if (job.entries != 0) return queue_.fill(fault(), 1, sizeof(int));
    map(lines + 1, CheckStart{{field_of(job.pattern.starts), lines}, 0, fault()});
    if (has_fault()) return;
    queue_.fill(job.output.starts.data(), 0, (length + 1) * index_bytes(job.output.starts));
  });
}

bool Sorter::sort_by_buckets(const MatrixJob& job, std::byte* scratch) {
  Arena arena(scratch);
  std::optional<Buckets> buckets = schedule_buckets(job, kernels_->tile_size(), arena);
  if (!buckets) return false;
  buckets->fault = fault();
  buckets->reports = reports_;
  kernels_->probe(queue_, *buckets);
  await_(*queue_.record());
  // A few scattered lines may be in any matrix.
  if (std::ranges::count(reports_->is_tile_scattered, true) > Reports::sampled_tiles / 4)
    return false;
  // The lines that a search reads must stay in the cache, which long ones do not.
  constexpr Index max_searched_line = 256;
  if (reports_->may_be_symmetric && job.entries <= max_searched_line * job.pattern.lines) {
    kernels_->swap_values(queue_, *buckets);
    if (read_status([] {}).fault != no_fault || reports_->may_be_symmetric) return true;
  }
  kernels_->split(queue_, *buckets);
  const auto [found, tally] = read_status([&] { kernels_->order_pieces(queue_, *buckets); });
  if (found != no_fault) return true;
  if (tally.is_too_scattered) return false;
  kernels_->merge(queue_, *buckets, tally, arena.take_bytes(0));
  return true;
}

void Sorter::start(const TensorJob& job, const Scratch& scratch) {
  step({.name = "transpose", .bytes = job.bytes()}, [&] {
    if (job.pattern.entries == 0) return;
    const std::optional<TensorOrder> order = survey(job);
    if (!order) return queue_.fill(fault(), 1, sizeof(int));
    const auto lay = tensor_layout(job, *order, *kernels_);
    Arena arena(scratch(measure(lay)));
    Schedule schedule = lay(arena);
    run(std::move(schedule), arena.take_bytes(0));
  });
}

std::optional<TensorOrder> Sorter::survey(const TensorJob& job) {
  Survey survey{.entries = job.pattern.entries,
                .order = static_cast<int>(job.modes.size()),
                .findings = findings_,
                .may_stop = first_pass_can_check(job, kernels_->tile_size())};
  std::ranges::copy(job.pattern.shape, survey.shape.begin());
  std::ranges::transform(job.pattern.coordinates, survey.coordinates.begin(),
                         [](IndexArray mode) { return field_of(mode); });
  const std::size_t sets = std::size_t{1} << std::min(survey.order, Survey::tracked_modes);
  const std::size_t bytes = offsetof(Survey::Findings, falling) + sets * sizeof(unsigned);
  queue_.fill(findings_, 0, bytes);
  kernels_->survey(queue_, survey);
  Survey::Findings found;
  read(findings_, &found, bytes);
  if (found.is_out_of_range != 0) return std::nullopt;
  const std::vector<int> order = input_order(std::span(found.falling).first(sets), job.modes);
  return TensorOrder{span_of(runs_to_sort(order, job.modes)), found.has_stopped == 0};
}

Index Sorter::table_bytes(const Schedule& schedule) const {
  Index most = 0;
  for (const Pass& pass : schedule.passes)
    most = std::max(most, kernels_->table_bytes(pass.shape()));
  return most;
}

void Sorter::run(Schedule schedule, std::byte* tables) {
  if (schedule.find_segments) map(schedule.segments + 1, *schedule.find_segments);
  for (Pass& pass : schedule.passes) pass.fault = pass.lines.count > 0 ? fault() : &status_->fault;
  if (!schedule.finishes.empty()) return run_from_highest_digit(schedule, tables);
  for (const Pass& pass : schedule.passes) {
    kernels_->count(queue_, pass, tables);
    kernels_->move(queue_, pass, tables);
  }
}

void Sorter::run_from_highest_digit(Schedule& schedule, std::byte* tables) {
  auto finish = schedule.finishes.begin();
  // Sorts the short ones among some runs, once `move` has made them, and tallies the long ones.
  const auto sort_short = [&](Index runs, auto move) {
    auto& [list, sort] = *finish++;
    list.status = status_;
    sort.fault = &status_->fault;
    map(runs, list);
    report();
    const Tally tally = read_status(move).tally;
    sort.count = tally.batches;
    if (sort.count > 0) kernels_->sort_batches(queue_, sort);
    return tally;
  };
  Tally tally{.long_runs = 1};
  if (schedule.find_segments) tally = sort_short(schedule.segments, [] {});
  for (Pass& pass : schedule.passes) {
    if (tally.long_runs == 0) return;
    pass.segments.count = tally.long_runs;
    pass.in_listed = tally.in_long_runs;
    pass.sorted.count = tally.long_runs << pass.bits;
    kernels_->count(queue_, pass, tables);
    tally = sort_short(pass.sorted.count, [&] { kernels_->move(queue_, pass, tables); });
    if (pass.checks_sources) *is_status_clear_ = false;  // The status was read before the move.
  }
}

void Sorter::map(Index count, const Map& map) {
  if (count > 0) kernels_->map(queue_, count, map);
}

void Sorter::conjugate(const MovedValues& values, Index entries) {
  if (!values.conjugate || values.bytes == 0) return;
  map(entries, Conjugate{field_of(values.to, static_cast<Index>(values.bytes))});
}

void Sorter::gather(IndexArray sources, Index entries, const MovedValues& values) {
  const auto bytes = static_cast<Index>(values.bytes);
  if (bytes == 0) return;
  step({.name = "transpose", .bytes = gather_bytes(sources, entries, values)}, [&] {
    map(entries,
        Gather{field_of(sources), field_of(values.from, bytes), field_of(values.to, bytes)});
    conjugate(values, entries);
  });
}

void Sorter::finish() {
  await_(*queue_.record());
  steps_.collect();
}

void Sorter::read(const void* from, void* to, std::size_t bytes) {
  queue_.copy({from, to, bytes});
  finish();
}

bool Sorter::has_fault() {
  if (!*is_status_clear_) {
    report();
    read_status([] {});
    steps_.collect();
    return !*is_status_clear_;
  }
  finish();
  return false;
}

Index Sorter::read_index(Field indices, Index k) {
  Index room = 0;
  read(static_cast<const std::byte*>(indices.data) + k * indices.bytes, &room, indices.bytes);
  return indices.bytes == 4 ? static_cast<std::int32_t>(room) : room;
}

}  // namespace yoke::transpose::gpu
