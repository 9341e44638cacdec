#include "support/matrices.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace yoke::test {
namespace {

constexpr Index gap = 3;
constexpr double sentinel = -777;

MatrixView<double> view_of(Matrix matrix, Memory memory) {
  const Layout layout = matrix.by_rows() ? Layout::row_major : Layout::column_major;
  return {matrix.data, matrix.rows, matrix.cols, matrix.stride, layout, memory};
}

}  // namespace

HostMatrix::HostMatrix(Index rows, Index cols, Layout order)
    : shape_{nullptr, rows, cols, (order == Layout::row_major ? cols : rows) + gap, order},
      entries_(shape_.lines() * shape_.stride, sentinel) {
  for (Index line = 0; line < shape_.lines(); ++line) {
    std::fill_n(entries_.data() + line * shape_.stride, shape_.line_length(), 0.0);
  }
}

HostMatrix HostMatrix::random(Index rows, Index cols, Layout order, unsigned seed) {
  HostMatrix matrix(rows, cols, order);
  std::mt19937_64 generator(seed);
  std::uniform_real_distribution<double> uniform(-1, 1);
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) matrix(i, j) = uniform(generator);
  }
  return matrix;
}

Matrix HostMatrix::ref() {
  return {entries_.data(), shape_.rows, shape_.cols, shape_.stride, shape_.layout};
}

ConstMatrix HostMatrix::ref() const {
  return MatrixView<const double>{entries_.data(), shape_.rows, shape_.cols, shape_.stride,
                                  shape_.layout};
}

MatrixView<double> HostMatrix::view() {
  return view_of(ref(), Memory::host);
}

bool HostMatrix::gaps_untouched() const {
  for (Index k = 0; k < std::ssize(entries_); ++k) {
    if (k % shape_.stride >= shape_.line_length() && entries_[k] != sentinel) return false;
  }
  return true;
}

double distance(const HostMatrix& a, const HostMatrix& b) {
  double largest = 0;
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) {
      const double difference = std::abs(a(i, j) - b(i, j));
      if (std::isnan(difference)) return std::numeric_limits<double>::infinity();
      largest = std::max(largest, difference);
    }
  }
  return largest;
}

HostMatrix product(const HostMatrix& a, const HostMatrix& b) {
  HostMatrix c(a.rows(), b.cols());
  for (Index j = 0; j < b.cols(); ++j) {
    for (Index k = 0; k < a.cols(); ++k) {
      for (Index i = 0; i < a.rows(); ++i) c(i, j) += a(i, k) * b(k, j);
    }
  }
  return c;
}

std::vector<Index> reference_lu(HostMatrix& matrix) {
  const Matrix a = matrix.ref();
  std::vector<Index> pivots;
  for (Index k = 0; k < a.cols; ++k) {
    Index pivot = k;
    for (Index i = k + 1; i < a.rows; ++i) {
      if (std::abs(a(i, k)) > std::abs(a(pivot, k))) pivot = i;
    }
    pivots.push_back(pivot);
    for (Index j = 0; j < a.cols; ++j) std::swap(a(k, j), a(pivot, j));
    if (a(k, k) == 0) continue;
    for (Index i = k + 1; i < a.rows; ++i) a(i, k) /= a(k, k);
    for (Index j = k + 1; j < a.cols; ++j) {
      for (Index i = k + 1; i < a.rows; ++i) a(i, j) -= a(i, k) * a(k, j);
    }
  }
  return pivots;
}

DeviceMatrix::DeviceMatrix(ContextState& context, const HostMatrix& source)
    : context_(context),
      device_(context.place({})),
      buffer_(device_, source.rows(), source.cols(), source.ref().layout) {
  device::Queue& queue = device_.queue(device::Priority::high);
  queue.copy(device::Copy::matrix(source.ref(), ref()));
  context_.finish(device_, queue, {});
}

MatrixView<double> DeviceMatrix::view() const {
  return view_of(ref(), device_.info().is_host() ? Memory::host : Memory::device);
}

HostMatrix DeviceMatrix::download() const {
  HostMatrix result(ref().rows, ref().cols, ref().layout);
  device::Queue& queue = device_.queue(device::Priority::high);
  queue.copy(device::Copy::matrix(ref(), result.ref()));
  context_.finish(device_, queue, {});
  return result;
}

}  // namespace yoke::test
