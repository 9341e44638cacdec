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
        faults(device, device::queue_count) {}

  Kernels& kernels;
  device::Buffer<Survey::Findings> findings;
  device::Buffer<int> faults;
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

auto matrix_layout(const MatrixJob& job, Reach reach) {
  return [job, reach](Arena& arena) { return schedule_matrix(job, reach, arena); };
}

}  // namespace

Sorter::Sorter(device::Device& device, device::Priority priority, Ledger& ledger, Await await)
    : device_(device),
      current_(device),
      queue_(device.queue(priority)),
      steps_(device, ledger),
      await_(std::move(await)) {
  const Kit& kit = device.kernels<Kit>([&] { return std::make_unique<Kit>(device); });
  kernels_ = &kit.kernels;
  findings_ = kit.findings.data() + static_cast<int>(priority);
  fault_ = kit.faults.data() + static_cast<int>(priority);
  queue_.fill(fault_, 0, sizeof(int));
}

template <class Lay>
Index Sorter::measure(Lay lay) const {
  Arena arena;
  const Index tables = table_bytes(lay(arena));
  return arena.used() + round_up(tables, 256);
}

template <class Lay>
void Sorter::lay_out_and_run(Lay lay, std::byte* scratch) {
  Arena arena(scratch);
  Schedule schedule = lay(arena);
  run(std::move(schedule), arena.take_bytes(0));
}

Index Sorter::scratch_bytes(const MatrixJob& job) const {
  if (job.entries == 0 || job.pattern.length == 0) return 0;
  const Index general = measure(matrix_layout(job, Reach::any));
  return gains_as_band(job) ? std::max(general, measure(matrix_layout(job, Reach::band))) : general;
}

Index Sorter::scratch_bytes(const TensorJob& job) const {
  Index most = 0;
  for (Index end = 0; end <= std::ssize(job.modes) && job.pattern.entries > 0; ++end) {
    for (const Index begin : {Index{0}, std::min<Index>(end, 1)}) {
      most = std::max(
          most, measure([&](Arena& arena) { return schedule_tensor(job, {begin, end}, arena); }));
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
      unless_band_ = [=, this] { lay_out_and_run(matrix_layout(job, Reach::any), memory); };
      return lay_out_and_run(matrix_layout(job, gains_as_band(job) ? Reach::band : Reach::any),
                             memory);
    }
    if (job.entries != 0) return queue_.fill(fault_, 1, sizeof(int));
    map(lines + 1, CheckStart{{field_of(job.pattern.starts), lines}, 0, fault_});
    if (has_fault()) return;
    queue_.fill(job.output.starts.data(), 0, (length + 1) * index_bytes(job.output.starts));
  });
}

void Sorter::start(const TensorJob& job, const Scratch& scratch) {
  step({.name = "transpose", .bytes = job.bytes()}, [&] {
    if (job.pattern.entries == 0) return;
    const std::optional<Range> unsorted = survey(job);
    if (!unsorted) return queue_.fill(fault_, 1, sizeof(int));
    const auto lay = [&](Arena& arena) { return schedule_tensor(job, *unsorted, arena); };
    lay_out_and_run(lay, scratch(measure(lay)));
  });
}

std::optional<Range> Sorter::survey(const TensorJob& job) {
  Survey survey{.entries = job.pattern.entries,
                .order = static_cast<int>(job.modes.size()),
                .findings = findings_};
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
  return span_of(
      runs_to_sort(input_order(std::span(found.falling).first(sets), job.modes), job.modes));
}

Index Sorter::table_bytes(const Schedule& schedule) const {
  Index most = 0;
  for (const Pass& pass : schedule.passes)
    most = std::max(most, kernels_->table_bytes(pass.shape()));
  return most;
}

void Sorter::run(Schedule schedule, std::byte* tables) {
  if (schedule.find_segments)
    map(schedule.passes.front().segments.count + 1, *schedule.find_segments);
  for (Pass& pass : schedule.passes) {
    pass.fault = fault_;
    kernels_->sort(queue_, pass, tables);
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
  int fault = 0;
  read(fault_, &fault, sizeof(fault));
  if (fault != wider_than_window) return fault != no_fault;
  queue_.fill(fault_, 0, sizeof(int));
  step({.name = "transpose", .calls = 0}, [this] { unless_band_(); });
  return has_fault();
}

Index Sorter::read_index(Field indices, Index k) {
  Index room = 0;
  read(static_cast<const std::byte*>(indices.data) + k * indices.bytes, &room, indices.bytes);
  return indices.bytes == 4 ? static_cast<std::int32_t>(room) : room;
}

}  // namespace yoke::transpose::gpu
