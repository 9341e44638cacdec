#pragma once

#include <numeric>

#include "bsde/cpu/row_program.hpp"
#include "bsde/equation/derived_formulas.hpp"
#include "bsde/sampling/stepping.hpp"

namespace yoke::bsde::cpu {

/// An equation's formulas, compiled once for all the threads. `equation` must outlive it.
struct BatchCode {
  explicit BatchCode(const Equation& given) : BatchCode(given, DerivedFormulas(given)) {}
  BatchCode(const Equation& given, const DerivedFormulas& derived);

  const Equation& equation;
  int feature_count;
  bool uses_z;
  bool is_autonomous;
  RowProgram terminal;
  RowProgram obstacle;
  RowProgram coefficients;
  RowProgram tangent;
  RowProgram features;
  RowProgram gradient;
  RowProgram feature_changes;
};

/// The `Worker` of stepping.hpp on one thread, whose vector unit runs over a batch of paths.
class BatchWorker {
 public:
  using Real = Row;
  using Vector = std::vector<Row>;
  static constexpr int width = Row::width;

  explicit BatchWorker(const BatchCode& code) : code_(code), size_(code.equation.dimension) {}

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] int index(int c) const { return c; }
  [[nodiscard]] Vector vector() const { return Vector(size_); }
  [[nodiscard]] bool is_leader() const { return true; }
  [[nodiscard]] bool is_first_path() const { return true; }
  [[nodiscard]] bool has_matrix() const { return code_.equation.has_matrix(); }
  [[nodiscard]] bool has_formulas() const { return code_.equation.has_formulas; }
  [[nodiscard]] bool uses_z() const { return code_.uses_z; }
  [[nodiscard]] bool is_autonomous() const { return code_.is_autonomous; }

  template <Op op>
  [[nodiscard]] Row reduce(const Vector& v) const {
    static_assert(op == Op::add);
    return std::accumulate(v.begin() + 1, v.end(), v.front());
  }

  [[nodiscard]] double mean(const Row& row) const {
    return unit_.reduce(Op::add, width, row.values) / width;
  }
  [[nodiscard]] bool any(const Row& tests) const { return mean(tests) != 0; }

  void multiply(const double* columns, Vector& v);
  void draw_normals(const Noise& noise, Vector& v);

  Row terminal(const Vector& x) { return scalar(code_.terminal, code_.equation.horizon, x); }
  Row obstacle(double t, const Vector& x) { return scalar(code_.obstacle, t, x); }

  void coefficients(double t, const Vector& x, Vector& drift, Vector& volatility) {
    code_.coefficients({t, x.data()}, scratch_, {drift, volatility});
  }

  Row tangent(double t, const Vector& x, const Row& y, const Vector& z, Row& growth, Vector& tilt);

  void features(double t, const Vector& x, Row* features) {
    code_.features({t, x.data()}, scratch_, {std::span(features, code_.feature_count)});
  }

  /// To first order, for a `move` of x.
  void feature_changes(double t, const Vector& x, const Vector& move, Row* changes) {
    code_.feature_changes({.t = t, .x = x.data(), .z = move.data()}, scratch_,
                          {std::span(changes, code_.feature_count)});
  }

  void gradient(double t, const Vector& x, const Row* slopes, Vector& gradient) {
    code_.gradient({.t = t, .x = x.data(), .parameters = slopes}, scratch_, {gradient});
  }

  Row evaluate(const Network& network, const Row* features, Row* slopes) const {
    Row value;
    unit_.evaluate_network(network, code_.feature_count, features, slopes, value);
    return value;
  }

 private:
  Row scalar(const RowProgram& program, double t, const Vector& x) {
    Row value;
    program({t, x.data()}, scratch_, {{&value, 1}});
    return value;
  }

  Row differenced_tangent(double t, const Vector& x, const Row& y, const Vector& z, Row& growth,
                          Vector& tilt) const;

  const VectorUnit& unit_ = vector_units().front();
  const BatchCode& code_;
  int size_;
  Vector scratch_;
  Vector copy_;
};

}  // namespace yoke::bsde::cpu
