#include "suite/spmv/problem.hpp"

namespace yoke::suite::spmv {
namespace {

/// The gaps between a row's entries are geometric, so each position is filled with probability
/// `chance`.
SparseRows random_pattern(Index n, double chance, int threads) {
  return make_pattern(n, threads, [=](Index i, auto add) {
    const auto gap = [&](Index j) {
      return static_cast<Index>(std::log1p(-random_unit(2, i * (n + 1) + j)) / std::log1p(-chance));
    };
    for (Index j = gap(0); j < n; j += 1 + gap(j + 1)) add(j);
  });
}

SparseRows stencil_pattern(Index side, int threads) {
  return make_pattern(side * side * side, threads, [side](Index i, auto add) {
    const auto around = [side](Index at) {
      return Range{std::max<Index>(at - 1, 0), std::min(at + 2, side)};
    };
    const Range xs = around(i % side);
    const Range ys = around(i / side % side);
    const Range zs = around(i / side / side);
    for (Index z = zs.begin; z < zs.end; ++z) {
      for (Index y = ys.begin; y < ys.end; ++y) {
        for (Index x = xs.begin; x < xs.end; ++x) add((z * side + y) * side + x);
      }
    }
  });
}

/// The user's are scaled by a power of two, so that single precision can hold the largest.
template <class T>
Data<T> make_values(Harness& harness, const SparseRows& matrix) {
  if (matrix.values.empty()) {
    return harness.input<T>(matrix.entries(), [](Index k) { return 10 * random_unit(3, k); });
  }
  int exponent = 0;
  std::frexp(std::ranges::max(matrix.values, {}, [](double value) { return std::abs(value); }),
             &exponent);
  return harness.input<T>(matrix.entries(),
                          [&](Index k) { return std::ldexp(matrix.values[k], -exponent); });
}

}  // namespace

SparseRows choose_matrix(const Harness& harness) {
  const Settings& settings = harness.settings();
  if (settings.matrix) return by_rows(*settings.matrix, harness.threads());
  if (settings.has_own_sizes()) {
    const auto side = static_cast<Index>(std::cbrt(harness.large_bytes() / (Index{27} * 12)));
    return stencil_pattern(round_up(side + 1, 16), harness.threads());
  }
  return random_pattern(settings.choose({.smoke = 101, .shoc = {1024, 8192, 12'288, 16'384}}),
                        settings.smoke ? 0.4 : 0.01, harness.threads());
}

template <class T>
Problem<T>::Problem(Harness& harness, const SparseRows& matrix)
    : harness_(harness),
      matrix_(matrix),
      csr_{harness.input<std::int32_t>(matrix.starts), harness.input<std::int32_t>(matrix.columns),
           make_values<T>(harness, matrix)},
      x_(harness.input<T>(matrix.cols, [](Index j) { return 10 * random_unit(4, j); })),
      y_(harness.output<T>(matrix.rows())),
      expected_(matrix.rows(), Expected(0)) {
  // In whatever order n products are added, the error is at most n epsilon / 2 times the sum of
  // their sizes. That holds for the reference too. A device may also flush subnormals to zero.
  const std::span<const T> values = csr_.values.on_host();
  const std::span<const T> x = x_.on_host();
  for_each_index(matrix.rows(), harness.threads(), [&](Index i) {
    double sum = 0;
    double size = 0;
    for (Index k = matrix.starts[i]; k < matrix.starts[i + 1]; ++k) {
      const double product = double{values[k]} * x[matrix.columns[k]];
      sum += product;
      size += std::abs(product);
    }
    const double per_entry = epsilon<T> * size + 10 * std::numeric_limits<T>::min();
    expected_[i] = Expected(sum, real_product(matrix.row(i).size(), per_entry));
  });
}

template <class T>
bool Problem<T>::has_room_for(Index slots) const {
  return slots <= std::min(16 * matrix_.entries() + (1 << 20), SparseRows::max_items);
}

template <class T>
std::optional<Csr<T>> Problem<T>::padded() const {
  const Index rows = matrix_.rows();
  Array<Index> starts(rows + 1);
  for_each_index(rows, harness_.threads(),
                 [&](Index i) { starts[i] = round_up(matrix_.row(i).size(), 16); });
  sizes_to_starts(starts, harness_.threads());
  if (!has_room_for(starts.back())) return std::nullopt;

  const auto pad = [&]<class Item>(const Data<Item>& items) {
    return harness_.input_from<Item>(starts.back(), [&, from = items.on_host()](Item* to) {
      for_each_index(rows, harness_.threads(), [&](Index i) {
        const Range row = matrix_.row(i);
        std::fill(std::copy_n(from.begin() + row.begin, row.size(), to + starts[i]),
                  to + starts[i + 1], 0);
      });
    });
  };
  return Csr<T>{harness_.input<std::int32_t>(starts), pad(csr_.columns), pad(csr_.values)};
}

template <class T>
std::optional<Ellpack<T>> Problem<T>::ellpack() const {
  const Index rows = matrix_.rows();
  const Index pitch = round_up(rows, 32);
  const auto length = [&](Index i) { return i < rows ? matrix_.row(i).size() : 0; };
  Index width = 0;
  for (Index i = 0; i < rows; ++i) width = std::max(width, length(i));
  if (!has_room_for(width * pitch)) return std::nullopt;

  const auto to_slots = [&]<class Item>(const Data<Item>& items) {
    return harness_.input_from<Item>(width * pitch, [&, from = items.on_host()](Item* to) {
      for_each_index(pitch / 32, harness_.threads(), [&](Index block) {
        for (Index k = 0; k < width; ++k) {
          for (Index i = 32 * block; i < 32 * block + 32; ++i) {
            to[k * pitch + i] = k < length(i) ? from[matrix_.starts[i] + k] : 0;
          }
        }
      });
    });
  };
  return Ellpack<T>{pitch, harness_.input<std::int32_t>(rows, length), to_slots(csr_.columns),
                    to_slots(csr_.values)};
}

template <class T>
Trials Problem<T>::measure(const Route& route) const {
  return harness_.measure(route, [this] {
    return compare(harness_.fetch(y_), harness_.threads(), [&](Index i) { return expected_[i]; });
  });
}

template <class T>
Metric Problem<T>::metric(const std::string& name, Index work, double bytes) const {
  const double entry_bytes = real_product(work, sizeof(T) + sizeof(std::int32_t));
  return {.name = name + by_precision<T>("-SP", "-DP"),
          .attribute = fmt::format("{}_elements_{}_rows", work, matrix_.rows()),
          .unit = "Gflop/s",
          .amount = real_product(2, work) / 1e9,
          .demand = {entry_bytes + csr_.starts.bytes() + x_.bytes() + y_.bytes(),
                     real_product(2, work), arithmetic_of<T>},
          .transfers = Transfers{bytes + x_.bytes(), y_.bytes(), false}};
}

template class Problem<float>;
template class Problem<double>;

}  // namespace yoke::suite::spmv
