#pragma once

#include <span>
#include <vector>

#include "bsde/cpu/worker.hpp"
#include "bsde/formula/interval.hpp"

namespace yoke::bsde {

/// The arguments of an equation's functions.
struct State {
  explicit State(int dimension) : move(dimension), z(dimension) {}

  double t = 0;
  std::vector<double> move;  ///< of x from x0, or of its logarithm if it is geometric
  double y = 0;
  std::vector<double> z;
};

/// A part of a line. Between two smooth pieces, a jump or a kink has a very short one of its own.
struct Piece {
  [[nodiscard]] double width() const { return end - begin; }
  [[nodiscard]] double middle() const { return begin + 0.5 * width(); }

  double begin = 0;
  double end = 0;
  bool is_smooth = true;
};

/// A peak or a dip.
struct Spike {
  double position = 0;
  double half_width = 0;
  double height = 0;
};

/// One of an equation's functions on the line origin + s direction, evaluated on the host.
class Section {
 public:
  Section(const Equation& equation, Function function, State origin, State direction);

  /// A formula in time alone. `split` then follows every operation that does not depend on x, y or
  /// z, and so finds an event whatever other conditions it has.
  static Section in_time_alone(const Equation& equation, Function function);

  double operator()(double s);

  /// The first component of x.
  [[nodiscard]] double x(double s) const { return component(0, s); }

  /// Splits adjoining pieces until the function is smooth on each, or has a jump, a kink or a
  /// singularity there. For a formula none is missed. A driver in C++ is tried at `scan_points`
  /// even steps, and a feature that lies between two of them can be.
  std::vector<Piece> split(std::span<const Piece> pieces, int scan_points = 1 << 14);

  /// The spikes on those pieces whose half-width is under 1/16.
  std::vector<Spike> spikes(std::span<const Piece> pieces);

  bool has_jump(std::span<const Piece> pieces);

  /// Whether there is a jump or a kink at the end of a piece, to a resolution of about 0.01. With
  /// `only_concave`, kinks where the slope rises do not count.
  bool has_corner(std::span<const Piece> pieces, bool only_concave);

 private:
  [[nodiscard]] double component(int i, double s) const;
  double finite_value(double s);
  void scan(const Piece& range, int points);
  std::vector<Piece> split_one(const Piece& piece, double resolution);
  double smooth_until(double begin, double limit, double resolution);
  bool is_smooth(double begin, double end);
  bool fits_polynomial(double begin, double end);
  double spike_height(double position, double distance);

  const Equation& equation_;
  Function function_;
  bool is_in_cpp_;
  bool follows_every_operation_ = false;
  State origin_;
  State direction_;
  cpu::Worker worker_;
  IntervalInterpreter enclose_;
  Box box_;
  std::vector<double> x_;
  std::vector<double> z_;
  Piece scanned_;
  std::vector<double> scan_;  ///< the values of a driver in C++, at even steps over `scanned_`
  double scan_size_ = 0;      ///< their mean magnitude
};

}  // namespace yoke::bsde
