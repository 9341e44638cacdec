#include "gallery/irregular.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/random.hpp"
#include "io/job.hpp"

namespace yoke::io {
namespace {

constexpr Index dense_rows = 8;
constexpr Index box_side = Index{1} << 20;

struct Point {
  Index cell = 0;
  std::array<Index, 3> at{};

  auto operator<=>(const Point&) const = default;
};

/// The radius of the ball that holds `degree` of n evenly spread points.
Index cloud_radius(const Irregular& graph) {
  const double volume = static_cast<double>(graph.degree) / static_cast<double>(graph.n);
  const double radius = graph.kind == Irregular::Kind::cloud2
                            ? std::sqrt(volume / std::numbers::pi)
                            : std::cbrt(0.75 * volume / std::numbers::pi);
  return std::max<Index>(std::lround(radius * box_side), 1);
}

/// Sorted by their cells: boxes of side `radius`, `cells` along an axis. The outermost are empty.
std::vector<Point> cloud_points(const Irregular& graph, Index radius, Index cells) {
  SplitMix random(1);
  std::vector<Point> points(graph.n);
  for (Point& point : points) {
    for (int axis = graph.kind == Irregular::Kind::cloud2 ? 1 : 2; axis >= 0; --axis) {
      const Index u = random.below(box_side);
      point.at[axis] = (u + u * u / box_side) / 2;
      point.cell = point.cell * cells + point.at[axis] / radius + 1;
    }
  }
  std::ranges::sort(points);
  return points;
}

Edges cloud_edges(const Irregular& graph, const Job& job) {
  const Index radius = cloud_radius(graph);
  const Index cells = box_side / radius + 3;
  const std::vector<Point> points = cloud_points(graph, radius, cells);
  const auto are_near = [&](const Point& a, const Point& b) {
    Index squared = 0;
    for (int k = 0; k < 3; ++k) squared += (a.at[k] - b.at[k]) * (a.at[k] - b.at[k]);
    return squared <= radius * radius;
  };
  // A point's later neighbours are in these lines of three cells.
  std::vector<Index> lines{0, cells};
  if (graph.kind == Irregular::Kind::cloud3) {
    for (const Index dy : {-1, 0, 1}) lines.push_back(cells * (cells + dy));
  }

  Edges edges;
  for (const Index line : lines) {
    for (Index i = 0, first = 0; i < graph.n; ++i) {
      const Index middle = points[i].cell + line;
      while (first < graph.n && (first <= i || points[first].cell < middle - 1)) ++first;
      for (Index j = first; j < graph.n && points[j].cell <= middle + 1; ++j) {
        if (are_near(points[i], points[j])) edges.emplace_back(i, j);
      }
      if (i % 4096 == 0) job.poll();
    }
  }
  return edges;
}

Edges web_edges(const Irregular& graph) {
  SplitMix random(1);
  Edges edges;
  if (graph.n > 1) edges.emplace_back(1, 0);
  for (Index node = 2; node < graph.n; ++node) {
    const Index earlier = std::ssize(edges);
    for (Index k = 0; k < graph.degree / 2; ++k) {
      // An end of a random edge is a node drawn in proportion to its degree.
      const auto [a, b] = edges[random.below(earlier)];
      edges.emplace_back(node, random.below(2) == 0 ? a : b);
    }
  }
  return edges;
}

Edges arrow_edges(const Irregular& graph) {
  SplitMix random(1);
  Edges edges;
  for (Index node = 0; node < graph.n; ++node) {
    for (Index k = 1; k <= std::min(graph.degree / 2, node); ++k)
      edges.emplace_back(node, node - k);
    for (Index k = 0; k < dense_rows; ++k) {
      const Index dense = k * graph.n / dense_rows;
      if (random.below(2) == 0 && dense != node) edges.emplace_back(node, dense);
    }
  }
  return edges;
}

}  // namespace

double Irregular::edge_count() const {
  // An uneven density raises the mean degree by log 3 for each axis.
  constexpr double per_axis = 1.0986;
  const double even = real_product(n, degree) / 2;
  switch (kind) {
    case Kind::cloud2:
      return even * per_axis * per_axis;
    case Kind::cloud3:
      return even * per_axis * per_axis * per_axis;
    case Kind::web:
      return even;
    default:
      return even + real_product(n, dense_rows) / 2;
  }
}

Edges edges_of(const Irregular& graph, const Job& job) {
  if (graph.kind == Irregular::Kind::web) return web_edges(graph);
  return graph.kind == Irregular::Kind::arrow ? arrow_edges(graph) : cloud_edges(graph, job);
}

}  // namespace yoke::io
