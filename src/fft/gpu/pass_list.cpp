#include "fft/gpu/pass_list.hpp"

#include <algorithm>
#include <cstdlib>

#include "fft/gpu/roots.hpp"

namespace yoke::fft::gpu {
namespace {

using Bytes = device::Buffer<std::byte>;

void wait_for(device::Queue& queue) {
  const device::EventPtr done = queue.record();
  while (!done->wait_for(std::chrono::milliseconds(100))) continue;
}

/// It is on the device when this returns.
template <class Item>
Bytes upload(device::Device& device, const std::vector<Item>& items) {
  Bytes table(device, std::ssize(items) * Index{sizeof(Item)});
  device::Queue& queue = device.queue(device::Priority::high);
  queue.copy({items.data(), table.data(), items.size() * sizeof(Item)});
  wait_for(queue);
  return table;
}

template <class Real>
std::vector<std::complex<Real>> entries(Index count, const PassList::Entry& entry) {
  std::vector<std::complex<Real>> all(count);
  for (Index k = 0; k < count; ++k) all[k] = static_cast<std::complex<Real>>(entry(k));
  return all;
}

/// Contiguous lines are prefetched a megabyte before they are read.
int lines_ahead(const SideForm& input, Index real_bytes) {
  if (input.place.point > 1 || input.stride > (input.samples == Samples::real ? 1 : 2)) return 0;
  const Index line_bytes = Index{input.max_points} * input.stride * real_bytes;
  return line_bytes < 1024 ? 0 : static_cast<int>((1 << 20) / line_bytes);
}

}  // namespace

PassList::PassList(Gpu gpu, const Chip& chip, Index outers, Index inners)
    : gpu_(gpu), chip_(chip), outers_(outers), inners_(inners) {}

template <class Item>
Item* PassList::keep(const std::vector<Item>& items) {
  return reinterpret_cast<Item*>(tables_.emplace_back(upload(gpu_.device, items)).data());
}

const void* PassList::table(Index count, const Entry& entry) {
  if (chip_.real_bytes == sizeof(float)) return keep(entries<float>(count, entry));
  return keep(entries<double>(count, entry));
}

const int* PassList::table(const std::vector<int>& numbers) {
  return keep(numbers);
}

/// It is found in double for either precision.
const void* PassList::spectrum(Index rows, Index columns, const Entry& tap) {
  const Index points = rows * columns;
  const ExecutablePtr transform = gpu_.kernels.vendor_transform(
      packed_lines(Precision::float64, Direction::forward, points, 1));
  if (!transform) reject_length(gpu_, points);
  const Bytes scratch(gpu_.device, static_cast<Index>(transform->scratch_bytes()));
  const Bytes bins = upload(
      gpu_.device, entries<double>(points, [&](Index k) { return tap(k) / real_product(points); }));
  void* const arranged = tables_.emplace_back(gpu_.device, points * 2 * chip_.real_bytes).data();
  device::Queue& queue = gpu_.device.queue(device::Priority::high);
  transform->run(queue, {bins.data(), bins.data(), nullptr, scratch.data()}, [](double) {});
  const auto arrange = [&]<class Real>(Real) -> Map {
    return Arrange<Real, double>{reinterpret_cast<const Complex<double>*>(bins.data()), rows,
                                 columns, static_cast<Complex<Real>*>(arranged)};
  };
  gpu_.kernels.map(queue, points, chip_.real_bytes == sizeof(float) ? arrange(0.0F) : arrange(0.0));
  wait_for(queue);
  return arranged;
}

Side PassList::scratch(Index points) {
  scratch_points_ = points;
  return {{.stride = static_cast<int>(2 * inners_), .length = static_cast<int>(points)},
          {.inner_stride = 2, .outer_stride = 2 * inners_ * points},
          true};
}

SideData PassList::data_of(const Side& side, Index parts, const Phase& phase) {
  SideData data = side.data;
  if (side.form.factors != Factors::geometric) return data;
  const RootsOfUnity w(side.twiddle_period);
  const Index step = phase.index_step;
  data.factors = table((step + twiddle_rows(phase.radix)) * parts, [&](Index at) {
    const auto [row, part] = std::div(at, parts);
    if (row < step) return side.first_factor(part) * w(part * row);
    return w(part * step * twiddle_power(static_cast<int>(row - step)));
  });
  return data;
}

void PassList::add(const Tile& tile, const PassSpec& spec) {
  const Phases phases(tile, spec.pairs, static_cast<int>(spec.pair_length));
  const auto points = static_cast<int>(tile.problem.points);
  Pass pass{{.input = spec.input.form,
             .output = spec.output.form,
             .inners = static_cast<int>(inners_),
             .parts = static_cast<int>(spec.parts),
             .points = points,
             .filter_pitch = spec.input.is_scratch && spec.output.is_scratch ? points : 0,
             .pair_length = static_cast<int>(spec.pair_length),
             .tile_lines = tile.lines,
             .threads = tile.threads,
             .lines_ahead = lines_ahead(spec.input.form, chip_.real_bytes),
             .phase_count = static_cast<int>(phases.list.size())},
            static_cast<int>(chip_.real_bytes),
            tile.shared_bytes,
            static_cast<int>(chip_.shared_bytes),
            tile.resident_blocks,
            chip_.compiles};
  std::ranges::copy(phases.list, pass.form.phases);
  passes_.push_back(pass);
  arguments_.push_back(
      {{.input = data_of(spec.input, spec.parts, phases.list.front()),
        .output = data_of(spec.output, spec.parts, phases.list.back()),
        .tasks = keep(phases.tasks),
        .twiddles = table(std::ssize(phases.twiddles), [&](Index k) { return phases.twiddles[k]; }),
        .filter = spec.filter,
        .pair_factors = spec.pair_factors},
       inners_ * spec.parts,
       spec.input.is_scratch,
       spec.output.is_scratch});
}

void PassList::make_kernels() {
  kernels_ = gpu_.kernels.kernels_for(passes_);
}

Index PassList::outers_at_once() const {
  constexpr Index max_lines = Index{1} << 30;
  constexpr Index scratch_bytes = Index{1} << 28;
  const Index outers = scratch_points_ == 0
                           ? max_lines / inners_
                           : scratch_bytes / (inners_ * scratch_points_ * 2 * chip_.real_bytes);
  return ceil_div(outers_, ceil_div(outers_, std::max<Index>(outers, 1)));
}

std::size_t PassList::scratch_bytes() const {
  return aligned_bytes(outers_at_once() * inners_ * scratch_points_, 2 * chip_.real_bytes);
}

void PassList::run(device::Queue& queue, const Operands& operands) const {
  const Index at_once = outers_at_once();
  for (Index first = 0; first < outers_; first += at_once) {
    const auto locate = [&](SideData& side, bool is_scratch, const void* array) {
      side.array = is_scratch ? operands.scratch
                              : static_cast<std::byte*>(const_cast<void*>(array)) +
                                    first * side.outer_stride * chip_.real_bytes;
    };
    for (std::size_t k = 0; k < kernels_.size(); ++k) {
      const Arguments& pass = arguments_[k];
      PassData data = pass.data;
      locate(data.input, pass.reads_scratch, operands.input);
      locate(data.output, pass.writes_scratch, operands.output);
      data.lines = static_cast<int>(std::min(at_once, outers_ - first) * pass.lines_per_outer);
      if (operands.spectrum != nullptr) data.filter = data.pair_factors = operands.spectrum;
      kernels_[k](queue, data);
    }
  }
}

}  // namespace yoke::fft::gpu
