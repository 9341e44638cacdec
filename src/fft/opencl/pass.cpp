#include "fft/opencl/pass.hpp"

#include <algorithm>
#include <bit>

#include "fft/cpu/roots.hpp"
#include "fft/opencl/stockham.cl.hpp"

namespace yoke::fft::opencl {
namespace {

constexpr Index item_points = 8;
/// As complex doubles these fill the 32 KiB of local memory that OpenCL promises.
constexpr Index group_points = item_points * device::group_items;
/// A group that reads across its lines needs four of them to use all of a 32-byte sector.
constexpr int widest_strided_bits = 9;

int log2_of(Index power_of_two) {
  return std::countr_zero(static_cast<std::uint64_t>(power_of_two));
}

Index team_items(const PassShape& shape) {
  return ceil_div(shape.radix, item_points);
}

/// Whole lines gain nothing from their neighbours, and a smaller group waits less at its barriers.
int items_in_group(const PassShape& shape) {
  if (shape.from_stride() > 1 || shape.to_stride() > 1) return device::group_items;
  return static_cast<int>(std::max<Index>(team_items(shape), device::group_items / 2));
}

int fine_bits(const PassShape& shape) {
  return log2_of(shape.span * shape.radix) / 2;
}

device::Source source_for(const PassShape& shape) {
  return {"stockham",
          embedded::opencl_stockham,
          {{"LENGTH", shape.radix},
           {"EXCHANGES", std::max(log2_of(shape.radix) - 1, 0) / 3},
           {"ITEMS", items_in_group(shape)},
           {"READS_ACROSS", shape.from_stride() > 1},
           {"WRITES_ACROSS", shape.to_stride() > 1}}};
}

/// Real and imaginary parts in turn, as stockham.cl lays them out.
template <class Real>
std::vector<Real> roots_for(const PassShape& shape) {
  std::vector<Real> roots;
  const auto add = [&](Index power, Index n) {
    const auto [cosine, sine] = cpu::exact_root(power, n);
    roots.insert(roots.end(), {static_cast<Real>(cosine), static_cast<Real>(-sine)});
  };
  add(0, 1);
  for (Index span = 1; span < shape.radix; span *= item_points) {
    const Index joined = std::min(span * item_points, shape.radix);
    for (Index at = span; at < joined; ++at) add(at / span * (at % span), joined);
  }
  if (shape.span == 1) return roots;

  const Index n = shape.span * shape.radix;
  const Index fine_count = Index{1} << fine_bits(shape);
  for (Index power = 0; power < fine_count; ++power) add(power, n);
  for (Index power = 0; power < n; power += fine_count) add(power, n);
  return roots;
}

}  // namespace

std::vector<PassShape> passes_along(Index elements, Index length, Index stride) {
  const int bits = log2_of(length);
  const bool fits = bits <= widest_strided_bits || (stride == 1 && length <= group_points);
  const Index count = fits ? 1 : ceil_div(bits, widest_strided_bits);
  std::vector<PassShape> passes;
  passes.reserve(count);
  for (Index k = 0; k < count; ++k) {
    const Range own = even_part(bits, count, k);
    passes.push_back({elements, length, stride, Index{1} << own.begin, Index{1} << own.size()});
  }
  return passes;
}

template <class Real>
Pass<Real>::Pass(device::Device& device, const PassShape& shape)
    : shape_(shape),
      kernel_(&device::runtime_for(device)
                   .program(source_for(shape).in_precision<Real>())
                   .kernel("transform")),
      roots_(uploaded(device, roots_for<Real>(shape))) {}

template <class Real>
void Pass<Real>::run(device::Queue& queue, Address from, Address to, Direction direction,
                     double scale) const {
  const Index lines = shape_.elements / shape_.radix;
  const int items = items_in_group(shape_);
  const Real sign = direction == Direction::forward ? 1 : -1;
  (*kernel_)(queue, {ceil_div(lines * team_items(shape_), items), items}, from.allocation,
             from.offset, to.allocation, to.offset, roots_.data(), fine_bits(shape_), lines,
             shape_.from_stride(), shape_.to_stride(), shape_.stride, sign,
             static_cast<Real>(scale));
}

template class Pass<float>;
template class Pass<double>;

}  // namespace yoke::fft::opencl
