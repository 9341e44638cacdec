#include "bsde/equation/section.hpp"

#include <algorithm>
#include <numbers>

namespace yoke::bsde {
namespace {

/// Beyond this many parts, the rest of a piece is left whole, as not smooth.
constexpr std::size_t max_parts = 16384;

Interval spanned(double first, double second) {
  return {std::min(first, second), std::max(first, second)};
}

void append(std::vector<Piece>& pieces, const Piece& piece) {
  if (!piece.is_smooth && !pieces.empty() && !pieces.back().is_smooth) {
    pieces.back().end = piece.end;
  } else {
    pieces.push_back(piece);
  }
}

/// The interpolant at Chebyshev's extrema in [-1, 1], in Newton's form.
class Interpolant {
 public:
  static constexpr int degree = 8;

  static double node(double k) { return -std::cos(std::numbers::pi * k / degree); }

  explicit Interpolant(const std::array<double, degree + 1>& values) : differences_(values) {
    for (int k = 0; k <= degree; ++k) nodes_[k] = node(k);
    for (int order = 1; order <= degree; ++order) {
      for (int k = degree; k >= order; --k) {
        differences_[k] = (differences_[k] - differences_[k - 1]) / (nodes_[k] - nodes_[k - order]);
      }
    }
  }

  double operator()(double u) const {
    double value = 0;
    for (int k = degree; k >= 0; --k) value = value * (u - nodes_[k]) + differences_[k];
    return value;
  }

 private:
  std::array<double, degree + 1> nodes_{};
  std::array<double, degree + 1> differences_;
};

}  // namespace

Section::Section(const Equation& equation, Function function, State origin, State direction)
    : equation_(equation),
      function_(function),
      is_in_cpp_(function == Function::driver && equation.callable),
      origin_(std::move(origin)),
      direction_(std::move(direction)),
      worker_(equation),
      enclose_(equation.formula(function), equation.dimension),
      box_{.x = std::vector<Interval>(equation.dimension),
           .z = std::vector<Interval>(equation.dimension)},
      x_(equation.dimension),
      z_(equation.dimension) {}

/// An operation on NaN is NaN throughout, which counts as smooth.
Section Section::in_time_alone(const Equation& equation, Function function) {
  State unknown(equation.dimension);
  unknown.y = NAN;
  unknown.move = unknown.z = std::vector<double>(equation.dimension, NAN);
  State direction(equation.dimension);
  direction.t = 1;
  Section section(equation, function, unknown, direction);
  section.follows_every_operation_ = true;
  return section;
}

double Section::component(int i, double s) const {
  return equation_.moved(i, origin_.move[i] + s * direction_.move[i]);
}

double Section::operator()(double s) {
  for (int i = 0; i < equation_.dimension; ++i) {
    x_[i] = component(i, s);
    z_[i] = origin_.z[i] + s * direction_.z[i];
  }
  return worker_.evaluate(function_, origin_.t + s * direction_.t, x_.data(),
                          origin_.y + s * direction_.y, z_.data());
}

/// The line may leave the function's domain where the solution does not.
double Section::finite_value(double s) {
  const double value = (*this)(s);
  return std::isfinite(value) ? value : 0;
}

std::vector<Piece> Section::split(std::span<const Piece> pieces, int scan_points) {
  const Piece range{pieces.front().begin, pieces.back().end};
  if (is_in_cpp_) scan(range, scan_points);
  std::vector<Piece> parts;
  for (const Piece& piece : pieces) {
    const std::vector own =
        piece.is_smooth ? split_one(piece, 0x1p-50 * range.width()) : std::vector{piece};
    parts.insert(parts.end(), own.begin(), own.end());
  }
  return parts;
}

void Section::scan(const Piece& range, int points) {
  scanned_ = range;
  scan_.resize(points + 1);
  scan_size_ = 0;
  for (int k = 0; k <= points; ++k) {
    scan_[k] = finite_value(range.begin + range.width() * k / points);
    scan_size_ += std::abs(scan_[k]) / points;
  }
}

/// Takes the longest smooth piece each time. Where there is none it skips ahead, twice as far each
/// time, since intervals cannot decide a test such as x < x anywhere.
std::vector<Piece> Section::split_one(const Piece& piece, double resolution) {
  std::vector<Piece> parts;
  double skip = 4 * resolution;
  double begin = piece.begin;
  while (begin < piece.end && parts.size() < max_parts) {
    const double next = std::min(begin + skip, piece.end);
    const double end = is_smooth(begin, next) ? smooth_until(begin, piece.end, resolution) : begin;
    append(parts, {begin, std::max(end, next), end >= next});
    skip = end >= next ? 4 * resolution : std::min(2 * skip, 0x1p40 * resolution);
    begin = parts.back().end;
  }
  if (begin < piece.end) append(parts, {begin, piece.end, false});
  return parts;
}

/// Bisects down to neighbouring numbers, so that a test such as t == 0.3 holds at the next one.
double Section::smooth_until(double begin, double limit, double resolution) {
  if (is_smooth(begin, limit)) return limit;
  Piece bracket{begin, limit};
  while (bracket.width() > 0x1p-16 * resolution && bracket.begin < bracket.middle() &&
         bracket.middle() < bracket.end) {
    const double middle = bracket.middle();
    (is_smooth(begin, middle) ? bracket.begin : bracket.end) = middle;
  }
  return bracket.begin;
}

bool Section::is_smooth(double begin, double end) {
  if (is_in_cpp_) return fits_polynomial(begin, end);
  const auto along = [&](double origin, double slope) {
    return spanned(origin + begin * slope, origin + end * slope);
  };
  box_.t = along(origin_.t, direction_.t);
  box_.y = along(origin_.y, direction_.y);
  for (int i = 0; i < equation_.dimension; ++i) {
    box_.x[i] = spanned(component(i, begin), component(i, end));
    box_.z[i] = along(origin_.z[i], direction_.z[i]);
  }
  const Interval value = enclose_(box_);
  return follows_every_operation_ ? enclose_.was_smooth_throughout() : value.is_smooth;
}

bool Section::fits_polynomial(double begin, double end) {
  const auto position = [&](double u) { return std::lerp(begin, end, 0.5 * (u + 1)); };
  std::array<double, Interpolant::degree + 1> values{};
  double tolerance = 0;
  for (int k = 0; k <= Interpolant::degree; ++k) {
    values[k] = finite_value(position(Interpolant::node(k)));
    tolerance = std::max(tolerance, 1e-6 * (std::abs(values[k]) + scan_size_));
  }
  const Interpolant fit(values);
  for (int k = 0; k < Interpolant::degree; ++k) {
    const double u = Interpolant::node(k + 0.5);
    if (std::abs(finite_value(position(u)) - fit(u)) > tolerance) return false;
  }
  const double step = scanned_.width() / static_cast<double>(scan_.size() - 1);
  for (auto k = static_cast<std::size_t>((begin - scanned_.begin) / step) + 1; k < scan_.size();
       ++k) {
    const double u =
        2 * (scanned_.begin + step * static_cast<double>(k) - begin) / (end - begin) - 1;
    if (u >= 1 - 1e-9) break;
    if (u > 1e-9 - 1 && std::abs(scan_[k] - fit(u)) > tolerance) return false;
  }
  return true;
}

/// How far the value lies above or below both the lines that extrapolate to it from either side.
/// Beside a jump or a kink, and within a steep ramp, that is 0.
double Section::spike_height(double position, double distance) {
  const auto above = [&](double d) {
    return finite_value(position) - 2 * finite_value(position + d) + finite_value(position + 2 * d);
  };
  const double left = above(-distance);
  const double right = above(distance);
  return left * right > 0 ? std::min(std::abs(left), std::abs(right)) : 0;
}

std::vector<Spike> Section::spikes(std::span<const Piece> pieces) {
  constexpr double max_half_width = 1.0 / 16;
  std::vector<Spike> found;
  for (const Piece& piece : pieces) {
    if (!piece.is_smooth || piece.width() > 2 * max_half_width) continue;
    const double position = piece.middle();
    const double height = spike_height(position, 4 * max_half_width);
    if (height <= 1e-9 * std::abs(finite_value(position))) continue;
    double half_width = 0.75 * piece.width();
    while (half_width < max_half_width && spike_height(position, half_width) < 0.5 * height) {
      half_width *= 2;
    }
    // A smooth spike has many pieces.
    const bool is_new =
        found.empty() || position - half_width > found.back().position + found.back().half_width;
    if (half_width < max_half_width && is_new) found.push_back({position, half_width, height});
  }
  return found;
}

bool Section::has_jump(std::span<const Piece> pieces) {
  return std::ranges::any_of(pieces, [&](const Piece& piece) {
    const auto rise = [&](double d) {
      return std::abs(finite_value(piece.end + d) - finite_value(piece.begin - d));
    };
    return !piece.is_smooth &&
           rise(1e-9) > 0.5 * rise(1e-6) + 1e-9 * std::abs(finite_value(piece.end));
  });
}

/// Over four times the distance, a second difference grows 16 times where the function is smooth,
/// 5 times beside a kink, and not at all beside a jump.
bool Section::has_corner(std::span<const Piece> pieces, bool only_concave) {
  constexpr double distance = 0.01;
  const auto is_corner = [&](double s) {
    const auto bend = [&](double d) {
      return finite_value(s - d) - 2 * finite_value(s) + finite_value(s + d);
    };
    const double near = only_concave ? -bend(distance) : std::abs(bend(distance));
    return near > 0.12 * std::abs(bend(4 * distance)) + 1e-9 * std::abs(finite_value(s));
  };
  return std::ranges::any_of(pieces.subspan(1), [&](const Piece& piece) {
    return is_corner(piece.begin - distance / 4) || is_corner(piece.begin + distance / 4);
  });
}

}  // namespace yoke::bsde
