#pragma once

// Inputs whose sizes and patterns are drawn from a seed, so that no list of them can be tuned to.
// Input `number` of a seed is the same on any number of threads. The value of entry k is k + 1.

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "core/host_limits.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "gallery/tensors.hpp"

namespace yoke::bench {

/// In CSR, with sorted rows.
struct DrawnMatrix {
  std::string name;
  Index rows = 0;
  Index cols = 0;
  Array<std::int32_t> starts;
  Array<std::int32_t> indices;
  Array<double> values;
};

/// Its entries are in random order. Transposing it by the modes 0, 1, 2... gives the sorted input.
struct DrawnTensor : io::GeneratedCoordinates {
  std::string name;
  std::vector<int> modes;  ///< a permutation other than the identity
};

/// The number of entries is log-uniform in a range, and then rounded to fit the pattern.
inline constexpr Range usual_entries{5'000'000, 110'000'000};

namespace drawing {

class Draws {
 public:
  Draws(std::uint64_t seed, Index item) : bits_(split_mix(seed, item)) {}

  std::uint64_t seed() { return bits_(); }
  double uniform() { return static_cast<double>(bits_() >> 11) * 0x1p-53; }
  Index from_to(Index least, Index greatest) { return least + bits_.below(greatest - least + 1); }
  double log_uniform(double low, double high) { return low * std::pow(high / low, uniform()); }

  Index size_in(Range range) {
    return std::llround(
        log_uniform(static_cast<double>(range.begin), static_cast<double>(range.end)));
  }

  /// `length` x u^`skew`, for u uniform in [0, 1).
  Index skewed(Index length, Index skew) {
    const double u = uniform();
    auto index = static_cast<double>(length);
    for (Index k = 0; k < skew; ++k) index *= u;
    return static_cast<Index>(index);
  }

 private:
  SplitMix bits_;
};

using Columns = std::vector<std::int32_t>;

struct Pattern {
  std::string name;
  Index rows = 0;
  Index cols = 0;
  std::function<void(Index row, Draws& draw, Columns& columns)> append_row;
};

using Point = std::array<Index, 3>;

/// The radius is below 3.
inline std::vector<Point> ball(int axes, Index radius_squared) {
  const Index depth = axes == 3 ? 2 : 0;
  std::vector<Point> points;
  for (Index z = -depth; z <= depth; ++z) {
    for (Index y = -2; y <= 2; ++y) {
      for (Index x = -2; x <= 2; ++x) {
        if (x * x + y * y + z * z <= radius_squared) points.push_back({x, y, z});
      }
    }
  }
  return points;
}

/// The points within a drawn distance of a node, on a grid whose sides differ by up to 4 times.
inline Pattern stencil(Draws& draw, Index entries, int axes, bool wraps, Index unknowns) {
  const std::vector<Point> steps = ball(axes, draw.from_to(1, axes == 2 ? 5 : 4));
  Point sides{1, 1, 1};
  Index nodes = entries / (std::ssize(steps) * unknowns * unknowns);
  for (int axis = 0; axis < axes; ++axis) {
    const double stretch = axis + 1 < axes ? draw.log_uniform(0.5, 2) : 1;
    const double side = stretch * std::pow(static_cast<double>(nodes), 1.0 / (axes - axis));
    nodes /= sides.at(axis) = std::max<Index>(std::llround(side), 5);
  }
  const Index n = sides[0] * sides[1] * sides[2] * unknowns;
  const auto append_row = [=](Index row, Draws&, Columns& columns) {
    const Index node = row / unknowns;
    const std::array at{node % sides[0], node / sides[0] % sides[1], node / sides[0] / sides[1]};
    for (const Point& step : steps) {
      Index neighbour = 0;
      bool is_inside = true;
      for (int axis = 2; axis >= 0; --axis) {
        Index place = at.at(axis) + step.at(axis);
        if (place < 0 || place >= sides.at(axis)) {
          is_inside = false;
          place += place < 0 ? sides.at(axis) : -sides.at(axis);
        }
        neighbour = neighbour * sides.at(axis) + place;
      }
      for (Index k = 0; k < unknowns && (is_inside || wraps); ++k)
        columns.push_back(static_cast<std::int32_t>(neighbour * unknowns + k));
    }
  };
  return {fmt::format("{}{}-point on {}{}", wraps ? "periodic " : "", steps.size(),
                      fmt::join(std::span(sides).first(axes), "x"),
                      unknowns > 1 ? fmt::format(", {} unknowns", unknowns) : ""),
          n, n, append_row};
}

/// Rows of varying length with entries anywhere near the diagonal.
inline Pattern band(Draws& draw, Index entries) {
  const Index degree = draw.size_in({5, 80});
  const Index n = entries / degree;
  const Index reach = draw.size_in({2 * degree, 20'000});
  const auto append_row = [=](Index row, Draws& own, Columns& columns) {
    for (Index left = own.from_to(degree - degree / 2, degree + degree / 2); left > 0; --left) {
      columns.push_back(static_cast<std::int32_t>(
          own.from_to(std::max<Index>(row - reach, 0), std::min(row + reach, n - 1))));
    }
  };
  return {fmt::format("band ±{}, {} a row", reach, degree), n, n, append_row};
}

/// A share of the rows get one more entry, anywhere.
inline Pattern with_far_entries(const Pattern& near, double share) {
  const auto append_row = [=](Index row, Draws& own, Columns& columns) {
    near.append_row(row, own, columns);
    if (own.uniform() < share)
      columns.push_back(static_cast<std::int32_t>(own.from_to(0, near.cols - 1)));
  };
  return {fmt::format("{}, {:.2g}% of rows with a far entry", near.name, 100 * share), near.rows,
          near.cols, append_row};
}

/// A full band, and a few full rows and columns at the end.
inline Pattern arrow(Draws& draw, Index entries) {
  const Index reach = draw.size_in({3, 30});
  const Index border = draw.from_to(1, 4);
  const Index n = entries / (2 * reach + 1 + 2 * border);
  const auto append_row = [=](Index row, Draws&, Columns& columns) {
    const Index inner = n - border;
    const Range near{row < inner ? std::max<Index>(row - reach, 0) : 0,
                     std::min(row + reach + 1, inner)};
    for (const Range range : {near, Range{inner, n}}) {
      for (Index column = range.begin; column < range.end; ++column)
        columns.push_back(static_cast<std::int32_t>(column));
    }
  };
  return {fmt::format("arrow ±{}, border {}", reach, border), n, n, append_row};
}

inline Pattern scattered(Draws& draw, Index entries, Index skew, double aspect) {
  const Index degree = draw.size_in({5, 80});
  const Index rows = entries / degree;
  const Index cols = std::max<Index>(std::llround(static_cast<double>(rows) * aspect), 1);
  const auto append_row = [=](Index, Draws& own, Columns& columns) {
    for (Index left = own.from_to(degree - degree / 2, degree + degree / 2); left > 0; --left)
      columns.push_back(static_cast<std::int32_t>(own.skewed(cols, skew)));
  };
  return {
      fmt::format("{} {}x{}", skew > 1 ? fmt::format("skewed u^{}", skew) : "uniform", rows, cols),
      rows, cols, append_row};
}

inline Array<double> numbered(Index entries) {
  Array<double> values(entries);
  for_each_index(entries, default_thread_count(),
                 [&](Index k) { values[k] = static_cast<double>(k + 1); });
  return values;
}

inline DrawnMatrix generate(const Pattern& pattern, std::uint64_t seed) {
  constexpr Index parts = 256;
  const int threads = default_thread_count();
  DrawnMatrix a{pattern.name, pattern.rows, pattern.cols, Array<std::int32_t>(pattern.rows + 1)};
  std::vector<Columns> columns(parts);
  for_each_task(parts, threads, [&](Index part, int) {
    const Range rows = even_part(a.rows, parts, part);
    Draws draw(seed, part);
    Columns own;
    for (Index row = rows.begin; row < rows.end; ++row) {
      a.starts[row] = static_cast<std::int32_t>(own.size());
      pattern.append_row(row, draw, own);
      std::sort(own.begin() + a.starts[row], own.end());
    }
    columns[part] = std::move(own);
  });
  std::vector<std::int32_t> before{0};
  for (const Columns& own : columns)
    before.push_back(before.back() + static_cast<std::int32_t>(own.size()));
  a.starts[a.rows] = before.back();
  a.indices = Array<std::int32_t>(before.back());
  for_each_task(parts, threads, [&](Index part, int) {
    const Range rows = even_part(a.rows, parts, part);
    for (Index row = rows.begin; row < rows.end; ++row) a.starts[row] += before[part];
    std::ranges::copy(columns[part], a.indices.begin() + before[part]);
  });
  a.values = numbered(before.back());
  return a;
}

}  // namespace drawing

/// The kinds of matrix, which successive numbers take in turn.
enum class MatrixKind : std::uint8_t {
  plane,
  cube,
  periodic_plane,
  periodic_cube,
  several_unknowns,
  band,
  band_with_far_entries,
  arrow,
  uniform,
  skewed,
  rectangular,
};
inline constexpr int matrix_kinds = 11;

inline drawing::Pattern draw_pattern(MatrixKind kind, drawing::Draws& draw, Index entries) {
  switch (kind) {
    case MatrixKind::plane:
    case MatrixKind::periodic_plane:
      return drawing::stencil(draw, entries, 2, kind != MatrixKind::plane, 1);
    case MatrixKind::cube:
    case MatrixKind::periodic_cube:
      return drawing::stencil(draw, entries, 3, kind != MatrixKind::cube, 1);
    case MatrixKind::several_unknowns: {
      const auto axes = static_cast<int>(draw.from_to(2, 3));
      const bool wraps = draw.uniform() < 0.5;
      return drawing::stencil(draw, entries, axes, wraps, draw.from_to(2, 5));
    }
    case MatrixKind::band:
      return drawing::band(draw, entries);
    case MatrixKind::band_with_far_entries: {
      const double share = draw.log_uniform(1e-4, 1e-1);
      return drawing::with_far_entries(draw.uniform() < 0.5
                                           ? drawing::band(draw, entries)
                                           : drawing::stencil(draw, entries, 3, false, 1),
                                       share);
    }
    case MatrixKind::arrow:
      return drawing::arrow(draw, entries);
    case MatrixKind::uniform:
      return drawing::scattered(draw, entries, 1, 1);
    case MatrixKind::skewed:
      return drawing::scattered(draw, entries, draw.from_to(2, 5), 1);
    default:
      return drawing::scattered(draw, entries, 1, draw.log_uniform(1e-3, 10));
  }
}

inline DrawnMatrix draw_matrix(std::uint64_t seed, int number, Range entries = usual_entries) {
  drawing::Draws draw(seed, number);
  const auto kind = static_cast<MatrixKind>(number % matrix_kinds);
  const drawing::Pattern pattern = draw_pattern(kind, draw, draw.size_in(entries));
  return drawing::generate(pattern, draw.seed());
}

/// Of order 3 to 5, with modes of 16 to 4 million whose product exceeds the entries. A coordinate
/// is its mode's length times u, u^2 or u^3.
inline DrawnTensor draw_tensor(std::uint64_t seed, int number, Range entries = usual_entries) {
  drawing::Draws draw(~seed, number);
  const Index count = draw.size_in(entries);
  const Index order = 3 + number % 3;
  const Index skew = draw.from_to(1, 3);
  DrawnTensor tensor;
  tensor.shape.resize(order);
  while (std::accumulate(tensor.shape.begin(), tensor.shape.end(), 1.0, std::multiplies<>()) <
         real_product(10, count)) {
    for (Index& length : tensor.shape) length = draw.size_in({16, 4'000'000});
  }
  tensor.modes.resize(order);
  std::iota(tensor.modes.begin(), tensor.modes.end(), 0);
  while (std::ranges::is_sorted(tensor.modes)) SplitMix(draw.seed()).shuffle(tensor.modes);
  tensor.name = fmt::format("{}, u^{}", fmt::join(tensor.shape, "x"), skew);
  for (const Index length : tensor.shape) {
    Array<std::int32_t>& mode = tensor.coordinates.emplace_back(count);
    for_each_index(count, default_thread_count(), [&, own = draw.seed()](Index k) {
      mode[k] = static_cast<std::int32_t>(drawing::Draws(own, k).skewed(length, skew));
    });
  }
  tensor.values = drawing::numbered(count);
  return tensor;
}

}  // namespace yoke::bench
