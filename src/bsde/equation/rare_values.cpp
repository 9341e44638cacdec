#include "bsde/equation/rare_values.hpp"

#include <fmt/format.h>

#include <numbers>
#include <numeric>
#include <utility>

#include "bsde/equation/events.hpp"
#include "bsde/equation/forward.hpp"
#include "bsde/sampling/paths.hpp"
#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

using Part = RareValues::Part;
using Vector = std::vector<double>;

/// A region counts as missed if fewer than this many samples are expected in it.
constexpr double min_hits = 5;
constexpr int pilot_samples = 2048;
/// The pilot's second round scales the noise by this factor, to find directions to search.
constexpr double inflation = 3.5;
/// In standard deviations.
constexpr double tail_start = 2.5;
/// Spikes are looked for within this many standard deviations.
constexpr double max_distance = 16;
/// On each line, for a driver in C++.
constexpr int scan_points = 1 << 13;

double normal_tail(double r) {
  return 0.5 * std::erfc(r / std::numbers::sqrt2);
}

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Independent standard normals, and the move of X that they cause.
struct Draw {
  Vector normals;
  Vector move;
};

/// Line sampling of one function at one time. With a unit vector v, the noise is a typical point
/// of the plane normal to v plus r v, for a standard normal r.
class LineSearch {
 public:
  LineSearch(const Equation& equation, std::span<const double> parameters, Function function,
             bool is_hedged, double t)
      : equation_(equation),
        forward_(forward_of(equation, parameters.data())),
        function_(function),
        is_hedged_(is_hedged),
        worker_(equation),
        state_(trial_states(equation).front()) {
    state_.t = t;
    Tally pilot;
    for (int k = 0; k < pilot_samples; ++k) pilot.add(value_at(draw(k).move));
    mean_ = pilot.mean();
    ordinary_ = 4 * std::sqrt(pilot.variance()) + 1e-12 * std::abs(mean_);
    for (int k = 0; k < 32; ++k) typical_.push_back(draw(k));
    has_spikes_ = equation.uses(function, Formula::Kind::x) && meets_spike();
  }

  std::vector<Part> along(const Draw& direction, int lines) {
    std::vector<Part> parts;
    add_tails(direction, lines, parts);
    if (has_spikes_) add_spikes(direction, parts);
    return parts;
  }

  Draw unit(Vector normals) {
    const double length = std::sqrt(dot(normals, normals));
    for (double& component : normals) component /= length;
    return with_move(std::move(normals));
  }

  /// The noise that moves component i furthest is row i of the correlation's root.
  Draw towards_component(int i) {
    const Mixing& root = forward_.correlate;
    const int n = equation_.dimension;
    Vector row(n, root.common);
    row[i] += root.own;
    for (int j = 0; root.columns != nullptr && j < n; ++j) row[j] = root.columns[j * padded(n) + i];
    return unit(std::move(row));
  }

  /// The search directions: all components together, the extreme points of a sample with inflated
  /// noise, and the mean noise of its highest and of its lowest values, as in the cross-entropy
  /// method.
  std::vector<Vector> promising_directions() {
    constexpr int elite = pilot_samples / 32;
    std::vector<std::pair<double, int>> ranked;
    for (int k = 0; k < pilot_samples; ++k) {
      Vector move = draw(k).move;
      for (double& component : move) component *= inflation;
      if (const double value = value_at(move); !std::isnan(value)) ranked.emplace_back(value, k);
    }
    std::ranges::sort(ranked);
    std::vector<Vector> directions{Vector(equation_.dimension, 1)};
    for (int side = 0; side < 2 && std::ssize(ranked) > 2 * elite; ++side) {
      Vector sum(equation_.dimension);
      const double median = ranked[ranked.size() / 2].first;
      for (int k = 0; k < elite && ranked[k].first != median; ++k) {
        const Vector normals = draw(ranked[k].second).normals;
        std::ranges::transform(sum, normals, sum.begin(), std::plus());
        if (k < 4) directions.push_back(normals);
        if (std::has_single_bit(k + 1U) && k >= 7) directions.push_back(sum);
      }
      if (dot(sum, sum) > 0) directions.push_back(sum);
      std::ranges::reverse(ranked);
    }
    return directions;
  }

  /// If all pilot values are equal, a region that no line crosses could still hold the whole mean.
  /// Returns how far from that value the formula's other branches can be.
  double unexplored_range() {
    if (ordinary_ > 1e-7 * std::abs(mean_) || function_ == Function::driver) return 0;
    Box box{.t = {state_.t, state_.t}};
    for (int i = 0; i < equation_.dimension; ++i) {
      const double centre = equation_.drift[i] * state_.t;
      const double reach = 8 * equation_.volatility[i] * std::sqrt(state_.t);
      box.x.push_back({equation_.moved(i, centre - reach), equation_.moved(i, centre + reach)});
    }
    const Interval a = IntervalInterpreter(equation_.terminal, equation_.dimension)(box);
    const Interval b = IntervalInterpreter(equation_.obstacle, equation_.dimension)(box);
    return a.is_smooth && b.is_smooth ? 0 : std::max(a.high, b.high) - std::max(a.low, b.low);
  }

 private:
  Draw with_move(Vector normals) {
    cpu::Worker::Vector move;
    std::ranges::copy(normals, move);
    mix(worker_, forward_.correlate, move);
    for (int i = 0; i < equation_.dimension; ++i) {
      move[i] *= equation_.volatility[i] * std::sqrt(state_.t);
    }
    return {std::move(normals), Vector(move, move + equation_.dimension)};
  }

  Draw draw(int k) {
    cpu::Worker::Vector normals;
    worker_.draw_normals(Stream{}.child(k), normals);
    return with_move(Vector(normals, normals + equation_.dimension));
  }

  /// The driver is evaluated with y set to the terminal value at that point, so it inherits its
  /// rare values. With exercise, a path is paid about max(obstacle, terminal value).
  double value_at(const Vector& move) {
    cpu::Worker::Vector x;
    start(worker_, forward_, x);
    cpu::Worker::Vector whole;
    for (int i = 0; i < equation_.dimension; ++i)
      whole[i] = equation_.drift[i] * state_.t + move[i];
    apply_move(worker_, forward_, x, whole, x);
    const double terminal = worker_.terminal(x);
    if (function_ == Function::driver)
      return worker_.driver(state_.t, x, terminal, state_.z.data());
    if (equation_.exercise_dates == 0) return terminal;
    return std::max(terminal, worker_.obstacle(state_.t, x));
  }

  /// The move at r on the line through a typical point.
  Vector on_line(const Draw& point, const Draw& direction, double r) {
    const double distance = r - dot(point.normals, direction.normals);
    Vector move = point.move;
    for (int i = 0; i < equation_.dimension; ++i) move[i] += distance * direction.move[i];
    return move;
  }

  /// The value at the move `to` of the tangent, in x, at the move `from`.
  double extrapolated(const Vector& from, const Vector& to) {
    constexpr double share = 1e-7;
    Vector near = from;
    for (std::size_t i = 0; i < near.size(); ++i) {
      near[i] += share * (equation_.is_geometric ? std::expm1(to[i] - from[i]) : to[i] - from[i]);
    }
    return std::lerp(value_at(from), value_at(near), 1 / share);
  }

  /// Only the excess over ordinary values counts, since the standard error covers those.
  void add_tails(const Draw& direction, int lines, std::vector<Part>& parts) {
    for (int k = 0; k < lines; ++k) {
      const double centre = value_at(on_line(typical_[k], direction, 0));
      const double ordinary = std::fmax(ordinary_, std::abs(centre - mean_));
      double next = tail_start;
      while (next < 36) {
        const double r = std::exchange(next, next + (next < 7 ? 0.25 : next / 8));
        for (const double side : {-next, next}) {
          const Vector point = on_line(typical_[k], direction, side);
          const double value = value_at(point);
          double excess = std::abs(value - mean_) - ordinary;
          if (is_hedged_ && excess > 0) {
            const Vector edge = on_line(typical_[k], direction, std::copysign(tail_start, side));
            excess = std::fmin(excess, std::abs(value - extrapolated(edge, point)) + 0.1 * excess);
          }
          if (!(excess > 0) || !std::isfinite(excess)) continue;
          parts.push_back({normal_tail(r), excess * (normal_tail(r) - normal_tail(next)) / lines});
        }
      }
    }
  }

  Section section_along(const Draw& point, const Draw& direction) {
    State origin = state_;
    origin.move = on_line(point, direction, 0);
    for (int i = 0; i < equation_.dimension; ++i) origin.move[i] += equation_.drift[i] * state_.t;
    State slope(equation_.dimension);
    slope.move = direction.move;
    return {equation_, function_, origin, slope};
  }

  /// Tries lines along which each component moves by about a standard deviation in unit distance.
  /// They cross every slab, so most functions need no search along each direction.
  bool meets_spike() {
    for (int k = 0; k < 4; ++k) {
      Vector normals = typical_[k].normals;
      for (double& normal : normals) normal = (k < 2 ? 1 : std::copysign(1, normal)) + 0.2 * normal;
      Draw direction = with_move(normals);
      direction.normals.assign(normals.size(), 0);  // so that the line passes through the point
      Section section = section_along(typical_[k + 4], direction);
      const std::vector<Piece> pieces =
          section.split({{{-max_distance, max_distance}}}, scan_points);
      if (!section.spikes(pieces).empty() || !ranges_in_tails(section, pieces).empty()) return true;
    }
    return false;
  }

  /// A range that is too wide for a spike can still lie between two of the points in a tail.
  std::vector<Spike> ranges_in_tails(Section& section, std::span<const Piece> pieces) const {
    std::vector<Spike> ranges;
    for (std::size_t k = 1; k + 1 < pieces.size(); ++k) {
      const double r = pieces[k].middle();
      const double width = pieces[k].width();
      if (pieces[k - 1].is_smooth || pieces[k + 1].is_smooth) continue;
      if (width < 0.08 || width > 2 || std::abs(r) < 1) continue;
      const double beside = std::max(
          {std::abs(section(r - width) - mean_), std::abs(section(r + width) - mean_), ordinary_});
      const double excess = std::abs(section(r) - mean_) - beside;
      if (excess > 0) ranges.push_back({r, width / 2, excess});
    }
    return ranges;
  }

  /// Two lines detect spikes in this direction, and more lines then measure them.
  void add_spikes(const Draw& direction, std::vector<Part>& parts) {
    std::vector<Part> found;
    std::size_t lines = 0;
    while (lines < (found.empty() ? 2 : typical_.size())) {
      add_spikes_on_line(typical_[lines++], direction, found);
    }
    for (const Part& part : found)
      parts.push_back({part.probability, part.size / real_product(lines)});
  }

  void add_spikes_on_line(const Draw& point, const Draw& direction, std::vector<Part>& parts) {
    Section section = section_along(point, direction);
    const std::vector<Piece> pieces = section.split({{{-max_distance, max_distance}}}, scan_points);
    for (const auto& spikes : {section.spikes(pieces), ranges_in_tails(section, pieces)}) {
      for (const auto& [position, half_width, height] : spikes) {
        const double r = std::abs(position);
        const double probability = normal_tail(r - half_width) - normal_tail(r + half_width);
        if (std::isfinite(height)) parts.push_back({probability, probability * height});
      }
    }
  }

  const Equation& equation_;
  Forward forward_;
  Function function_;
  bool is_hedged_;
  cpu::Worker worker_;
  State state_;  ///< the time, and the driver's y and z
  double mean_ = 0;
  double ordinary_ = 0;  ///< the distance from the mean that samples often reach
  std::vector<Draw> typical_;
  bool has_spikes_ = false;
};

/// The effective number of components that move with component i: the sum of the squares of its
/// correlations.
double multiplicity(const Equation& equation, int i) {
  const int n = equation.dimension;
  if (!equation.has_matrix()) return 1 + (n - 1) * std::pow(equation.correlation.front(), 2);
  const auto row = std::span(equation.correlation).subspan(std::size_t{1} * i * n, n);
  return std::inner_product(row.begin(), row.end(), row.begin(), 0.0);
}

/// The first group is for all components together, and the others are for a direction each.
std::vector<std::vector<Part>> find_groups(const Equation& equation, LineSearch& search) {
  std::vector<std::vector<Part>> groups(1);
  for (int i = 0; i < equation.dimension; ++i) {
    groups.push_back(search.along(search.towards_component(i), equation.dimension > 16 ? 2 : 8));
    const double count = multiplicity(equation, i);
    for (const Part& part : groups.back())
      groups[0].push_back({part.probability, part.size / count});
  }
  for (const Vector& direction : search.promising_directions()) {
    groups.push_back(search.along(search.unit(direction), 8));
  }
  if (std::ranges::all_of(groups, &std::vector<Part>::empty)) {
    // A region of any probability may then differ by that much.
    const double range = search.unexplored_range();
    for (int k = 8; range > 0 && k < 64; ++k) {
      groups[0].push_back({std::ldexp(1, -k), std::ldexp(range, -k)});
    }
  }
  return groups;
}

}  // namespace

void RareValues::search(const Equation& equation, std::span<const double> parameters, double t,
                        double weight, double share) {
  LineSearch lines(equation, parameters, function_, is_hedged_, t);
  const std::vector<std::vector<Part>> found = find_groups(equation, lines);
  groups_.resize(std::max(groups_.size(), found.size()));
  for (std::size_t k = 0; k < found.size(); ++k) {
    for (const Part& part : found[k])
      groups_[k].push_back({share * part.probability, weight * part.size});
  }
}

void RareValues::add(const RareValues& other) {
  groups_.resize(std::max(groups_.size(), other.groups_.size()));
  for (std::size_t k = 0; k < other.groups_.size(); ++k) {
    groups_[k].insert(groups_[k].end(), other.groups_[k].begin(), other.groups_[k].end());
  }
}

double RareValues::missed_by(double samples) const {
  double most = 0;
  for (const std::vector<Part>& group : groups_) {
    double sum = 0;
    for (const Part& part : group) sum += part.probability * samples < min_hits ? part.size : 0;
    most = std::max(most, sum);
  }
  return most;
}

void RareValues::refuse(double samples) const {
  throw NumericalError(fmt::format(
      "{} has a heavy tail or a rare payoff: few or none of {:.2g} paths would carry its mean, so "
      "sampling cannot bound the error",
      name_of(function_), samples));
}

}  // namespace yoke::bsde
