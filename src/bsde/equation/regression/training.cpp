#include "bsde/equation/regression/training.hpp"

#include <numeric>

#include "core/parallel.hpp"
#include "core/product.hpp"

namespace yoke::bsde {
namespace {

using cpu::Row;

constexpr int max_groups = 16;
constexpr int batches_in_block = 8;

double mean_of(const Row& row) {
  return std::reduce(row.values, row.values + Row::width) / Row::width;
}

/// A variable's standard form is (value - centre) / spread, or 0 if it has no spread.
struct Standard {
  double centre = 0;
  double spread = 0;
};

/// Puts row k of each batch in standard form, and with it the row of its changes, if it has one.
Standard standardize(Samples& samples, int k) {
  const bool has_changes = k < samples.feature_count;
  const double first = samples.features(0)[k].values[0];
  Row sum = 0;
  Row squares = 0;
  for (int b = 0; b < samples.batches; ++b) {
    const Row value = samples.features(b)[k] - first;
    sum += value;
    squares += value * value;
    if (has_changes) squares += samples.changes(b)[k] * samples.changes(b)[k];
  }
  const double shift = mean_of(sum) / samples.batches;
  Standard form{first + shift, std::sqrt(mean_of(squares) / samples.batches - shift * shift)};
  if (!(form.spread > 1e-10 * std::abs(form.centre))) form.spread = 0;
  const double scale = form.spread > 0 ? 1 / form.spread : 0;
  for (int b = 0; b < samples.batches; ++b) {
    samples.features(b)[k] = (samples.features(b)[k] - form.centre) * scale;
    if (has_changes) samples.changes(b)[k] = samples.changes(b)[k] * scale;
  }
  return form;
}

/// The same function, of the features' standard forms.
void to_standard(Affine& affine, std::span<const Standard> forms) {
  for (std::size_t k = 0; k < forms.size(); ++k) {
    affine.constant += affine.slopes[k] * forms[k].centre;
    affine.slopes[k] *= forms[k].spread;
  }
}

void from_standard(Affine& affine, std::span<const Standard> forms) {
  for (std::size_t k = 0; k < forms.size(); ++k) {
    affine.slopes[k] = forms[k].spread > 0 ? affine.slopes[k] / forms[k].spread : 0;
    affine.constant -= affine.slopes[k] * forms[k].centre;
  }
}

/// The network's value becomes `scale` times itself, plus `shift`.
void rescale(Network& network, double scale, double shift) {
  network.linear.constant = scale * network.linear.constant + shift;
  for (double& slope : network.linear.slopes) slope *= scale;
  for (double& weight : network.weights) weight *= scale;
}

/// The parameters, in the order of the Jacobian's columns.
std::vector<double*> parameters_in(Network& network, int features) {
  std::vector<double*> parameters;
  const auto add = [&](Affine& affine) {
    parameters.push_back(&affine.constant);
    for (int k = 0; k < features; ++k) parameters.push_back(&affine.slopes[k]);
  };
  add(network.linear);
  for (int j = 0; j < network.units; ++j) {
    parameters.push_back(&network.weights[j]);
    add(network.inputs[j]);
  }
  return parameters;
}

/// Cholesky's method for a matrix of n + 1 rows, by columns, whose last row is the right-hand side.
/// The solution is NaN if the matrix is not definite.
std::vector<double> solve_bordered(std::vector<double> a, Index n) {
  const Matrix all{a.data(), n + 1, n + 1, n + 1, Layout::column_major};
  for (Index first = 0; first < n; first += 16) {
    const Index width = std::min<Index>(16, n - first);
    const Matrix left = all.block({first, n + 1}, {0, first});
    if (first > 0) {
      blas::subtract_product<double>(left, left.row_block({0, width}).transposed(),
                                     all.block({first, n + 1}, {first, first + width}));
    }
    for (Index j = first; j < first + width; ++j) {
      double* const column = &all(0, j);
      for (Index k = first; k < j; ++k) {
        const double* const earlier = &all(0, k);
        for (Index i = j; i <= n; ++i) column[i] -= earlier[i] * earlier[j];
      }
      const double scale = 1 / std::sqrt(column[j]);
      for (Index i = j; i <= n; ++i) column[i] *= scale;
    }
  }
  std::vector<double> solution(n);
  for (Index j = n - 1; j >= 0; --j) {
    double rest = all(n, j);
    for (Index i = j + 1; i < n; ++i) rest -= all(i, j) * solution[i];
    solution[j] = rest / all(j, j);
  }
  return solution;
}

/// Least squares on samples in standard form.
class Marquardt {
 public:
  Marquardt(Network& network, Samples& samples, int threads)
      : network_(network),
        samples_(samples),
        threads_(threads),
        groups_(std::clamp(samples.batches / (2 * batches_in_block), 1, max_groups)),
        parameters_(parameters_in(network, samples.feature_count)),
        size_(std::ssize(parameters_)),
        count_(real_product(samples.batches, Row::width)),
        grams_(groups_, std::vector<double>((size_ + 1) * (size_ + 1))) {}

  /// Stops once the gains are small beside the noise that a fit of so many parameters has anyway.
  /// Returns the flops.
  double run(int iterations) {
    int slow = 0;
    for (int done = 0; done < iterations && slow < 2; ++done) {
      const double gain = iterate();
      slow = gain <= 0 ? 2 : gain < 0.1 * real_product(size_) / count_ ? slow + 1 : 0;
    }
    return flops_;
  }

 private:
  /// Returns the share of the loss that it removed.
  double iterate() {
    const std::vector<double>& gram = normal_equations();
    flops_ += count_ * real_product(size_, size_ + 60);
    if (gram.back() < 1e-14 * count_) return 0;
    // A weak normal prior on each parameter keeps those that the samples do not determine small.
    const double ridge = 0.05 * gram.back() / count_;
    std::vector<double> before(size_);
    for (Index k = 0; k < size_; ++k) before[k] = *parameters_[k];
    const double loss = gram.back() + ridge * penalty();
    for (int trial = 0; trial < 10; ++trial, damping_ *= 5) {
      flops_ += real_product(size_, size_, size_) + 40 * count_ * real_product(size_);
      std::vector<double> damped = gram;
      for (Index k = 0; k < size_; ++k) {
        damped[k * (size_ + 2)] += ridge + damping_ * gram.back() + 1e-13 * count_;
        damped[k * (size_ + 1) + size_] -= ridge * before[k];
      }
      const std::vector<double> step = solve_bordered(std::move(damped), size_);
      for (Index k = 0; k < size_; ++k) *parameters_[k] = before[k] + step[k];
      if (const double found = squared_residuals() + ridge * penalty(); found < loss) {
        damping_ /= 4;
        return 1 - found / loss;
      }
    }
    for (Index k = 0; k < size_; ++k) *parameters_[k] = before[k];
    return 0;
  }

  [[nodiscard]] double penalty() const {
    double sum = 0;
    for (const double* parameter : parameters_) sum += *parameter * *parameter;
    return sum;
  }

  /// J'J, bordered by J'r and r'r, for the Jacobian J and the residuals r.
  const std::vector<double>& normal_equations() {
    for_each_task(groups_, threads_, [&](Index group, int) {
      const Range range = even_part(samples_.batches, groups_, group);
      std::vector<Row> block(batches_in_block * (size_ + 1));
      const Matrix gram{grams_[group].data(), size_ + 1, size_ + 1, size_ + 1,
                        Layout::column_major};
      for (Index first = range.begin; first < range.end; first += batches_in_block) {
        const int count = static_cast<int>(std::min<Index>(batches_in_block, range.end - first));
        for (int b = 0; b < count; ++b) {
          const int batch = static_cast<int>(first) + b;
          unit_.differentiate_network(network_, samples_.feature_count, samples_.features(batch),
                                      &block[b], batches_in_block);
          block[size_ * batches_in_block + b] = residuals(batch);
        }
        const ConstMatrix columns{block.front().values, Index{count} * Row::width, size_ + 1,
                                  Index{batches_in_block} * Row::width, Layout::column_major};
        blas::multiply<double>(1, {.a = columns.transposed(), .b = columns, .is_trapezoid = true},
                               first == range.begin ? 0 : 1, gram);
      }
    });
    for (int group = 1; group < groups_; ++group) {
      std::ranges::transform(grams_[0], grams_[group], grams_[0].begin(), std::plus());
    }
    return grams_[0];
  }

  double squared_residuals() {
    std::vector<double> sums(groups_);
    for_each_task(groups_, threads_, [&](Index group, int) {
      const Range range = even_part(samples_.batches, groups_, group);
      Row sum = 0;
      for (Index batch = range.begin; batch < range.end; ++batch) {
        const Row residual = residuals(static_cast<int>(batch));
        sum += residual * residual;
      }
      sums[group] = Row::width * mean_of(sum);
    });
    return std::accumulate(sums.begin(), sums.end(), 0.0);
  }

  Row residuals(int batch) {
    std::array<Row, max_features> slopes;
    Row value;
    unit_.evaluate_network(network_, samples_.feature_count, samples_.features(batch),
                           slopes.data(), value);
    for (int k = 0; k < samples_.feature_count; ++k)
      value += slopes[k] * samples_.changes(batch)[k];
    return samples_.targets(batch) - value;
  }

  const cpu::VectorUnit& unit_ = cpu::vector_units().front();
  Network& network_;
  Samples& samples_;
  int threads_;
  int groups_;
  std::vector<double*> parameters_;
  Index size_;
  double count_;
  std::vector<std::vector<double>> grams_;
  double flops_ = 0;
  double damping_ = 0.1;  ///< in units of the squared residuals
};

/// A unit that has no weight yet, with a random direction in the standard features.
Affine random_input(int unit, int features) {
  const auto uniform = [&](int k) { return 2 * Stream{}.child(unit).child(k).uniform() - 1; };
  Affine input{2 * uniform(features)};
  for (int k = 0; k < features; ++k) input.slopes[k] = 3 * uniform(k) / std::sqrt(features);
  return input;
}

}  // namespace

double train(Network& network, int units, Samples& samples, int iterations, int threads) {
  double least = INFINITY;
  double most = -INFINITY;
  for (int b = 0; b < samples.batches; ++b) {
    least = std::min(least, std::ranges::min(samples.targets(b).values));
    most = std::max(most, std::ranges::max(samples.targets(b).values));
  }
  const Standard target = standardize(samples, 2 * samples.feature_count);
  if (target.spread == 0) {
    network = {{target.centre}};
    return 0;
  }
  std::vector<Standard> forms(samples.feature_count);
  for_each_task(samples.feature_count, threads,
                [&](Index k, int) { forms[k] = standardize(samples, static_cast<int>(k)); });
  to_standard(network.linear, forms);
  for (int j = 0; j < units; ++j) {
    to_standard(network.inputs[j], forms);
    if (j >= network.units) network.inputs[j] = random_input(j, samples.feature_count);
  }
  network.units = units;
  rescale(network, 1 / target.spread, -target.centre / target.spread);

  const double flops = Marquardt(network, samples, threads).run(iterations);

  rescale(network, target.spread, target.centre);
  from_standard(network.linear, forms);
  for (int j = 0; j < units; ++j) from_standard(network.inputs[j], forms);
  // Not quite 0, so that a kink of the driver there is approached from the right side.
  const double tiny = 1e-12 * target.spread;
  network.low = least >= 0 ? tiny : -largest_real;
  network.high = most <= 0 ? -tiny : largest_real;
  return flops;
}

}  // namespace yoke::bsde
