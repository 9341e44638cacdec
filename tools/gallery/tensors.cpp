#include "gallery/tensors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/parallel.hpp"
#include "core/random.hpp"

namespace yoke::io {
namespace {

using TensorKind = TensorModel::Kind;

/// Uniform numbers in [0, 1). Each row or entry has its own stream, so any thread can generate it.
class Draws {
 public:
  Draws(std::uint64_t seed, Index item) : bits_(SplitMix(SplitMix(seed)() + item)()) {}
  double operator()() { return static_cast<double>(static_cast<Index>(bits_() >> 11)) * 0x1p-53; }

 private:
  SplitMix bits_;
};

/// Calls `body(range)` in parallel for ranges of `count` items of about `weight` entries each.
template <class Body>
void for_each_block(const Job& job, Index count, Index weight, Body body) {
  const Index blocks = std::min(ceil_div(count * weight, 1 << 18), count);
  for_each_task(blocks, job.threads(), [&](Index block, int) {
    job.report(static_cast<double>(block) / static_cast<double>(blocks));
    body(even_part(count, blocks, block));
  });
}

/// The rows of a matrix model, in any order.
class Rows {
 public:
  explicit Rows(const TensorModel& model) : model_(model) {}

  /// The entries before a row, which may be the one past the last.
  [[nodiscard]] Index start(Index row) const {
    if (model_.kind != TensorKind::stencil) return row * model_.degree;
    const auto [x, y, z] = node(row);
    const Index whole = pairs_before(model_.size);
    return pairs_before(z) * whole * whole +
           near(z).size() * (pairs_before(y) * whole + near(y).size() * pairs_before(x));
  }

  template <class Int>
  void write(Index row, Int* columns) const {
    if (model_.kind == TensorKind::stencil) return write_neighbours(row, columns);
    Draws draw(model_.seed, row);
    for (Int& column : std::span(columns, model_.degree)) {
      const double u = draw();
      const double share = model_.kind == TensorKind::skewed ? (u * u) * (u * u) : u;
      column = static_cast<Int>(static_cast<double>(model_.size) * share);
    }
    std::sort(columns, columns + model_.degree);
  }

 private:
  [[nodiscard]] std::array<Index, 3> node(Index row) const {
    const Index side = model_.size;
    return {row % side, row / side % side, row / side / side};
  }

  /// A place on an axis, and its neighbours.
  [[nodiscard]] Range near(Index at) const {
    return {std::max<Index>(at - 1, 0), std::min(at + 2, model_.size)};
  }

  /// The sum of `near(k).size()` for k below `at`: 3 each, less 1 at either end of the axis.
  [[nodiscard]] Index pairs_before(Index at) const {
    return 3 * at - Index{at > 0} - Index{at == model_.size};
  }

  template <class Int>
  void write_neighbours(Index row, Int* columns) const {
    const auto [i, j, k] = node(row);
    const auto [xs, ys, zs] = std::array{near(i), near(j), near(k)};
    for (Index z = zs.begin; z < zs.end; ++z) {
      for (Index y = ys.begin; y < ys.end; ++y) {
        const Index line = (z * model_.size + y) * model_.size;
        for (Index x = xs.begin; x < xs.end; ++x) *columns++ = static_cast<Int>(line + x);
      }
    }
  }

  const TensorModel& model_;
};

/// Generates entries in sorted order without sorting. Entry k draws its u for the first mode from
/// the kth of equal subintervals of [0, 1). That subinterval is intersected with the slice that was
/// hit, rescaled so that the slice maps to [0, 1), and used for the next mode. The subintervals
/// stay ordered, so the entries do; and they still tile each slice, so u is uniform in every mode.
template <class Int>
void write_tensor_entry(const TensorModel& model, Index entry, std::span<Int* const> modes) {
  Draws draw(model.seed, entry);
  double low = static_cast<double>(entry) / static_cast<double>(model.size);
  double high = static_cast<double>(entry + 1) / static_cast<double>(model.size);
  for (std::size_t mode = 0; mode < modes.size(); ++mode) {
    const auto length = static_cast<double>(model.lengths[mode]);
    const double u = std::min(low + (high - low) * draw(), high);
    const Index slice = std::min(static_cast<Index>(length * (u * u)), model.lengths[mode] - 1);
    modes[mode][entry] = static_cast<Int>(slice);
    const double first = std::sqrt(static_cast<double>(slice) / length);
    const double width = std::sqrt(static_cast<double>(slice + 1) / length) - first;
    low = std::clamp((low - first) / width, 0.0, 1.0);
    high = std::clamp((high - first) / width, 0.0, 1.0);
  }
}

template <class Int>
void write_coordinates(const TensorModel& model, std::span<Int* const> modes, const Job& job) {
  if (model.kind == TensorKind::tensor) {
    return for_each_block(job, model.size, 1, [&](Range entries) {
      for (Index k = entries.begin; k < entries.end; ++k) write_tensor_entry(model, k, modes);
    });
  }
  const Rows rows(model);
  for_each_block(job, model.shape()[0], model.degree, [&](Range block) {
    for (Index row = block.begin; row < block.end; ++row) {
      const Index start = rows.start(row);
      std::fill(modes[0] + start, modes[0] + rows.start(row + 1), static_cast<Int>(row));
      rows.write(row, modes[1] + start);
    }
  });
}

Array<double> numbered_values(Index entries, int threads) {
  Array<double> values(entries);
  for_each_index(entries, threads, [&](Index k) { values[k] = static_cast<double>(k + 1); });
  return values;
}

}  // namespace

std::vector<Index> TensorModel::shape() const {
  if (kind == TensorKind::tensor) return {lengths.begin(), lengths.end()};
  const Index n = kind == TensorKind::stencil ? size * size * size : size;
  return {n, n};
}

Index TensorModel::entries() const {
  return kind == TensorKind::tensor ? size : Rows(*this).start(shape()[0]);
}

template <class Start>
GeneratedRows<Start> generate_rows(const TensorModel& model, const ReadOptions& options) {
  const Job job("gallery", "generate", options);
  if (model.kind == TensorKind::tensor) job.reject("a tensor has no compressed rows");
  const Index n = model.shape()[0];
  const Index entries = model.entries();
  if (entries > std::numeric_limits<Start>::max()) {
    job.reject(fmt::format("{} entries need starts of 64 bits", entries));
  }
  job.require_memory(real_product(entries, 12) + real_product(n, sizeof(Start)), "the matrix");
  GeneratedRows<Start> matrix{n, Array<Start>(n + 1), Array<std::int32_t>(entries),
                              numbered_values(entries, job.threads())};
  const Rows rows(model);
  for_each_block(job, n, model.degree, [&](Range block) {
    for (Index row = block.begin; row < block.end; ++row) {
      matrix.starts[row] = static_cast<Start>(rows.start(row));
      rows.write(row, matrix.indices.data() + matrix.starts[row]);
    }
  });
  matrix.starts[n] = static_cast<Start>(entries);
  return matrix;
}

template GeneratedRows<std::int32_t> generate_rows(const TensorModel&, const ReadOptions&);
template GeneratedRows<std::int64_t> generate_rows(const TensorModel&, const ReadOptions&);

GeneratedCoordinates generate_coordinates(const TensorModel& model, const ReadOptions& options) {
  const Job job("gallery", "generate", options);
  GeneratedCoordinates tensor{.shape = model.shape()};
  job.require_memory(real_product(model.entries(), 4 * tensor.shape.size() + 8), "the tensor");
  std::vector<std::int32_t*> modes(tensor.shape.size());
  for (std::int32_t*& mode : modes) mode = tensor.coordinates.emplace_back(model.entries()).data();
  write_coordinates<std::int32_t>(model, modes, job);
  tensor.values = numbered_values(model.entries(), job.threads());
  return tensor;
}

EntryList generate_entries(const TensorModel& model, const ReadOptions& options) {
  const Job job("gallery", "generate", options);
  const Index entries = model.entries();
  EntryList list{.shape = model.shape(), .type = {ValueType::Kind::real, sizeof(double)}};
  list.coordinates.resize(list.shape.size());
  list.reserve(entries, job);
  list.resize(entries);
  std::vector<Index*> modes(list.order());
  std::ranges::transform(list.coordinates, modes.begin(), [](auto& mode) { return mode.data(); });
  write_coordinates<Index>(model, modes, job);
  for_each_index(entries, job.threads(),
                 [&](Index k) { list.set_value(k, static_cast<double>(k + 1)); });
  return list;
}

}  // namespace yoke::io
