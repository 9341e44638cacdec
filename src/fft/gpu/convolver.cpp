#include "fft/gpu/convolver.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace yoke::fft::gpu {
namespace {

int product(const std::vector<int>& radices) {
  return std::reduce(radices.begin(), radices.end(), 1, std::multiplies());
}

std::vector<int> all_radices(const Stages& stages) {
  std::vector<int> radices = stages.outer;
  radices.insert(radices.end(), stages.on_chip.begin(), stages.on_chip.end());
  return radices;
}

/// For each point, a stage in memory takes about as long as three on chip.
double cost(const Stages& stages) {
  return real_product(stages.points(), 3 * stages.outer.size() + stages.on_chip.size());
}

template <class Suits>
std::optional<Stages> cheapest(Index point_bytes, Index chip_bytes, Suits suits) {
  std::optional<Stages> best;
  const auto consider = [&]<class S>(S /*size*/) {
    if (OnChip<float, S>::room * point_bytes > chip_bytes) return;
    for (const std::vector<int>& outer : {std::vector<int>{}, {4}, {16}, {16, 4}, {16, 16}}) {
      const Stages stages{outer, {S::radices.begin(), S::radices.end()}};
      if (suits(stages.points()) && (!best || cost(stages) < cost(*best))) best = stages;
    }
  };
  std::apply([&](auto... size) { (consider(size), ...); }, Sizes());
  return best;
}

template <class Real>
std::vector<Complex<Real>> twiddles_of(const Stages& stages) {
  std::vector<Complex<Real>> table;
  int span = stages.points();
  for (const int radix : all_radices(stages)) {
    const int stride = span / radix;
    for (int row = 0; row < twiddle_rows(radix) && stride > 1; ++row) {
      for (int k = 0; k < stride; ++k)
        table.push_back(root_of_unity<Real>(Index{k} * twiddle_power(row), span));
    }
    span = stride;
  }
  return table;
}

}  // namespace

std::optional<Stages> Stages::at_least(Index points, Index point_bytes, Index chip_bytes) {
  return cheapest(point_bytes, chip_bytes, [points](int own) { return own >= points; });
}

std::optional<Stages> Stages::exactly(Index points, Index point_bytes, Index chip_bytes) {
  return cheapest(point_bytes, chip_bytes, [points](int own) { return own == points; });
}

int Stages::chip_points() const {
  return product(on_chip);
}

int Stages::points() const {
  return product(outer) * chip_points();
}

int Stages::bin_at(int place) const {
  int bin = 0;
  for (const std::vector<int>* radices : {&on_chip, &outer}) {
    for (auto radix = radices->rbegin(); radix != radices->rend(); place /= *radix++)
      bin = bin * *radix + place % *radix;
  }
  return bin;
}

std::vector<int> Stages::arrangement() const {
  const int row = chip_points();
  std::vector<int> bins(points());
  for (int place = 0; place < std::ssize(bins); ++place) {
    bins[place / row * row + place % 16 * (row / 16) + place % row / 16] = bin_at(place);
  }
  return bins;
}

template <class Real>
Convolver<Real>::Convolver(Gpu gpu, Stages stages, Index lines)
    : gpu_(gpu),
      stages_(std::move(stages)),
      lines_(lines),
      lines_at_once_(stages_.outer.empty()
                         ? lines
                         : std::clamp<Index>(
                               (Index{1} << 28) / (stages_.points() * Index{sizeof(Complex<Real>)}),
                               1, lines)),
      twiddles_(upload(gpu.device, twiddles_of<Real>(stages_))) {}

template <class Real>
std::size_t Convolver<Real>::scratch_bytes() const {
  return stages_.outer.empty()
             ? 0
             : aligned_bytes(lines_at_once_ * stages_.points(), sizeof(Complex<Real>));
}

template <class Real>
void Convolver<Real>::run(device::Queue& queue, Ends<Real> ends, const Complex<Real>* spectrum,
                          const BinPair* pairs, void* scratch) const {
  for (Index first = 0; first < lines_; first += lines_at_once_) {
    Convolution<Real> work{
        ends, std::min(lines_at_once_, lines_ - first), twiddles_.data(), spectrum, 1, pairs};
    work.ends.input += first * ends.input_distance;
    work.ends.output += first * ends.output_distance;
    descend(queue, 0, stages_.points(), work, static_cast<Complex<Real>*>(scratch));
  }
}

template <class Real>
void Convolver<Real>::descend(device::Queue& queue, std::size_t stage, int points,
                              Convolution<Real> work, Complex<Real>* parts) const {
  if (stage == stages_.outer.size()) return gpu_.kernels.convolve(queue, points, work);
  const int radix = stages_.outer[stage];
  const int stride = points / radix;
  const auto outer_stage = [&](bool is_backward) {
    gpu_.kernels.map(
        queue, work.lines * stride,
        radix == 4
            ? Map(OuterStage<Real, 4>{work.ends, parts, stride, work.twiddles, is_backward})
            : Map(OuterStage<Real, 16>{work.ends, parts, stride, work.twiddles, is_backward}));
  };
  outer_stage(false);
  descend(queue, stage + 1, stride,
          {{parts, parts, stride, stride, stride},
           work.lines * radix,
           work.twiddles + Index{twiddle_rows(radix)} * stride,
           work.spectrum,
           work.filters * radix},
          parts);
  outer_stage(true);
}

template class Convolver<float>;
template class Convolver<double>;

}  // namespace yoke::fft::gpu
