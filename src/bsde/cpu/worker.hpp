#pragma once

#include <algorithm>
#include <span>

#include "bsde/equation/equation.hpp"
#include "bsde/formula/interpreter.hpp"
#include "bsde/sampling/job.hpp"

namespace yoke::bsde::cpu {

/// The samplers' `Worker` on one thread, whose vector unit runs over the components.
class Worker {
 public:
  using Vector = double[1024];
  static_assert(most_dimensions < std::extent_v<Vector>);

  explicit Worker(const Equation& equation)
      : equation_(equation),
        size_(equation.dimension),
        uses_z_(equation.uses_z()),
        terminal_(equation.terminal, Interpreter::Rows::components, size_),
        driver_(equation.driver, Interpreter::Rows::components, size_),
        obstacle_(equation.obstacle, Interpreter::Rows::components, size_) {}

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] int index(int c) const { return c; }
  [[nodiscard]] bool is_leader() const { return true; }
  [[nodiscard]] bool has_matrix() const { return equation_.has_matrix(); }
  [[nodiscard]] bool uses_z() const { return uses_z_; }

  template <Op op>
  double reduce(const double* v) const {
    return unit_.reduce(op, size_, v);
  }

  void multiply(const double* columns, double* v) const {
    Vector product;
    std::fill_n(product, size_, 0.0);
    for (int k = 0; k < size_; ++k, columns += padded(size_)) {
      for (int c = 0; c < size_; ++c) product[c] += columns[c] * v[k];
    }
    std::copy_n(product, size_, v);
  }

  void draw_normals(Stream stream, Vector& v) const { unit_.draw_normals(stream, size_, v); }
  void exponentiate(double* v) const {
    unit_.operations[static_cast<int>(Op::exp)](size_, v, v, v, v);
  }

  double terminal(const double* x) { return *terminal_(equation_.horizon, x, nullptr, nullptr); }
  double obstacle(double t, const double* x) { return *obstacle_(t, x, nullptr, nullptr); }

  double driver(double t, const double* x, double y, const double* z) {
    if (!equation_.callable) return *driver_(t, x, &y, z);
    return equation_.callable(t, std::span(x, size_), y, std::span(z, size_));
  }

  double evaluate(Function function, double t, const double* x, double y, const double* z) {
    if (function == Function::driver) return driver(t, x, y, z);
    return function == Function::terminal ? terminal(x) : obstacle(t, x);
  }

 private:
  const VectorUnit& unit_ = vector_units().front();
  const Equation& equation_;
  int size_;
  bool uses_z_;
  Interpreter terminal_;
  Interpreter driver_;
  Interpreter obstacle_;
};

}  // namespace yoke::bsde::cpu
