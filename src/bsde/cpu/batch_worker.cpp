#include "bsde/cpu/batch_worker.hpp"

#include "core/product.hpp"

namespace yoke::bsde::cpu {

BatchCode::BatchCode(const Equation& given, const DerivedFormulas& derived)
    : equation(given),
      feature_count(derived.feature_count()),
      uses_z(given.uses_z()),
      is_autonomous(given.is_autonomous()),
      terminal(given.terminal, given.dimension, 1),
      obstacle(given.obstacle, given.dimension, 1),
      coefficients(derived.coefficients, given.dimension, 0),
      tangent(derived.tangent, given.dimension, 2),
      features(derived.features, given.dimension, feature_count),
      gradient(derived.gradient, given.dimension, 0),
      feature_changes(derived.feature_changes, given.dimension, feature_count) {}

void BatchWorker::multiply(const double* columns, Vector& v) {
  copy_ = v;
  const auto by_paths = [&](Vector& rows) {
    return Matrix{rows.front().values, width, size_, width, Layout::column_major};
  };
  const ConstMatrix transposed{columns, size_, size_, padded(size_), Layout::row_major};
  blas::multiply<double>(1, {by_paths(copy_), transposed}, 0, by_paths(v));
}

void BatchWorker::draw_normals(const Noise& noise, Vector& v) {
  Row unused;
  for (int c = 0; c < size_; c += 2) {
    unit_.draw_pairs(noise.stream.child(c / 2), noise.first, v[c],
                     c + 1 < size_ ? v[c + 1] : unused);
  }
  for (int c = 0; noise.is_shared && c < size_; ++c) v[c] = v[c].values[0];
}

Row BatchWorker::tangent(double t, const Vector& x, const Row& y, const Vector& z, Row& growth,
                         Vector& tilt) {
  if (code_.equation.callable) return differenced_tangent(t, x, y, z, growth, tilt);
  Row value;
  code_.tangent({t, x.data(), &y, z.data()}, scratch_, {{&value, 1}, {&growth, 1}, tilt});
  return value;
}

/// Central differences, for a driver in C++.
Row BatchWorker::differenced_tangent(double t, const Vector& x, const Row& y, const Vector& z,
                                     Row& growth, Vector& tilt) const {
  std::vector<double> own_x(size_);
  std::vector<double> own_z(size_);
  Row value;
  for (int p = 0; p < width; ++p) {
    double own_y = y.values[p];
    double scale = std::abs(own_y);
    for (int c = 0; c < size_; ++c) {
      own_x[c] = x[c].values[p];
      own_z[c] = z[c].values[p];
      scale = std::max(scale, std::abs(own_z[c]));
    }
    const auto driver = [&] { return code_.equation.callable(t, own_x, own_y, own_z); };
    value.values[p] = driver();
    scale = std::max(scale, 1e-3 * std::abs(value.values[p]) * code_.equation.horizon);
    const double step = 1e-6 * (scale > 0 ? scale : 1);
    const auto slope_in = [&](double& argument) {
      const double centre = argument;
      argument = centre + step;
      const double above = driver();
      argument = centre - step;
      const double slope = (above - driver()) / (2 * step);
      argument = centre;
      return std::isfinite(slope) ? slope : 0;
    };
    growth.values[p] = slope_in(own_y);
    for (int c = 0; c < size_; ++c) tilt[c].values[p] = slope_in(own_z[c]);
  }
  return value;
}

}  // namespace yoke::bsde::cpu
