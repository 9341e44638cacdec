#include "cholesky/updown.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <unordered_map>
#include <utility>

#include "core/stopwatch.hpp"
#include "core/units.hpp"

namespace yoke::cholesky {
namespace {

template <class T>
using Entries = std::vector<std::pair<Vertex, T>>;

template <class T>
Real<T> pivot_of(const SparseColumn<T>& column) {
  return std::real(column.values.front());
}

template <class T>
SparseColumn<T> sorted_column(Entries<T>& entries) {
  constexpr auto row = &std::pair<Vertex, T>::first;
  if (!std::ranges::is_sorted(entries, {}, row)) std::ranges::sort(entries, {}, row);
  SparseColumn<T> column{std::vector<Vertex>(entries.size()), std::vector<T>(entries.size())};
  std::ranges::transform(entries, column.rows.begin(), row);
  std::ranges::transform(entries, column.values.begin(), &std::pair<Vertex, T>::second);
  return column;
}

/// The entries of `column` from `first` on, with zeros added for the rest of `rows`.
template <class T>
SparseColumn<T> widened(const SparseColumn<T>& column, Index first,
                        const std::vector<Vertex>& rows) {
  SparseColumn<T> wide{rows, std::vector<T>(rows.size())};
  for (Index from = first, to = 0; from < std::ssize(column.rows); ++to) {
    if (rows[to] == column.rows[from]) wide.values[to] = column.values[from++];
  }
  return wide;
}

/// What is left of a term weight w w', as it is eliminated along its path in the tree.
template <class T>
struct Term {
  SparseColumn<T> w;
  Real<T> weight;
  Index first = 0;  ///< the entries before this one have been eliminated

  [[nodiscard]] std::span<const Vertex> rows() const { return std::span(w.rows).subspan(first); }
};

/// Method C1 of Gill, Golub, Murray and Saunders, made sparse as by Davis and Hager. It keeps each
/// column as it found it, and puts them all back unless it is committed.
template <class T>
class Transaction {
 public:
  Transaction(ContextState& context, std::vector<SparseColumn<T>>& columns, bool ldl)
      : context_(context), columns_(columns), ldl_(ldl) {}
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  ~Transaction() {
    for (auto& [j, column] : originals_) columns_[j] = std::move(column);
  }

  void commit() { originals_.clear(); }
  [[nodiscard]] double flops() const { return flops_; }

  /// The terms advance together, so that each column comes from memory once for all of them.
  /// Returns the first column whose pivot fails, or `none`.
  Vertex absorb(std::vector<Term<T>> terms, double progress) {
    const auto next_row = [](const Term<T>& term) { return term.rows().front(); };
    while (true) {
      std::erase_if(terms, [](const Term<T>& term) { return term.rows().empty(); });
      if (terms.empty()) return none;
      Term<T>& term = *std::ranges::min_element(terms, {}, next_row);
      const Vertex j = next_row(term);
      if (term.w.values[term.first] != T{} && !eliminate(term, prepared(j, term))) return j;
      ++term.first;
      if (++steps_ % 1024 == 0) context_.report({"update", progress});
    }
  }

 private:
  /// Saves column j, and gives it and the term the union of their patterns.
  SparseColumn<T>& prepared(Vertex j, Term<T>& term) {
    SparseColumn<T>& column = columns_[j];
    if (originals_.try_emplace(j, column).second) budget(std::ssize(column.rows));
    if (std::ranges::equal(column.rows, term.rows())) return column;

    united_.clear();
    std::ranges::set_union(column.rows, term.rows(), std::back_inserter(united_));
    if (const Index fill = std::ssize(united_) - std::ssize(column.rows); fill > 0) {
      budget(fill);
      column = widened(column, 0, united_);
    }
    term.w = widened(term.w, std::exchange(term.first, 0), united_);
    return column;
  }

  /// With p the term's leading entry: d' = d + weight |p|^2, w' = w - p l,
  /// l' = l + w' weight conj(p) / d', and weight' = weight d / d'. Returns whether d' will do.
  bool eliminate(Term<T>& term, SparseColumn<T>& column) {
    T* const w = &term.w.values[term.first];
    T* const l = column.values.data();
    const T p = w[0];
    const Real<T> before = pivot_of(column);
    const Real<T> after = before + term.weight * std::norm(p);
    if (!is_valid_pivot(after, ldl_)) return false;

    const T gain = conjugate(p) * (term.weight / after);
    const Index height = std::ssize(column.rows);
    for (Index i = 1; i < height; ++i) {
      w[i] -= p * l[i];
      l[i] += gain * w[i];
    }
    l[0] = after;
    term.weight *= before / after;
    flops_ += real_product(4, height);
    return true;
  }

  /// The fill is not known beforehand, so memory is budgeted in instalments.
  void budget(Index entries) {
    constexpr double instalment = 64 * mebibyte;
    unbudgeted_bytes_ += SimplicialFactor<T>::bytes(1, entries);
    if (unbudgeted_bytes_ < instalment) return;
    context_.require_host_memory(2 * std::exchange(unbudgeted_bytes_, 0), "updating the factor");
  }

  ContextState& context_;
  std::vector<SparseColumn<T>>& columns_;
  bool ldl_;
  std::unordered_map<Vertex, SparseColumn<T>> originals_;
  std::vector<Vertex> united_;
  double unbudgeted_bytes_ = 0;
  double flops_ = 0;
  Index steps_ = 0;
};

template <class T>
std::vector<Term<T>> terms_of(const Modification<T>& change, Range columns,
                              const std::vector<Vertex>& place) {
  std::vector<Term<T>> terms;
  Entries<T> entries;
  for (Index k = columns.begin; k < columns.end; ++k) {
    entries.clear();
    for (Index at = change.pattern.starts[k]; at < change.pattern.starts[k + 1]; ++at) {
      entries.emplace_back(place[change.pattern.indices[at]], change.values[at]);
    }
    terms.push_back({sorted_column(entries), static_cast<Real<T>>(change.sign)});
  }
  return terms;
}

}  // namespace

template <class T>
SimplicialFactor<T>::SimplicialFactor(const Symbolic& plan, const T* panels,
                                      std::span<const Real<T>> pivots,
                                      std::span<const Vertex> order)
    : order_(order.begin(), order.end()), place_(order.size()), columns_(order.size()) {
  for (Vertex k = 0; k < n(); ++k) place_[order_[k]] = k;
  const auto renumbered = [&](Vertex row) { return place_[plan.order[row]]; };
  Entries<T> entries;
  for (const Supernode& node : plan.supernodes) {
    const BasicMatrix<const T> panel = node.panel(panels);
    for (Vertex j = 0; j < node.width; ++j) {
      const Vertex column = renumbered(node.first + j);
      entries.assign(1, {column, pivots[node.first + j]});
      for (Vertex i = j + 1; i < node.height(); ++i) {
        if (panel(i, j) == T{}) continue;
        const Vertex row = i < node.width ? node.first + i : plan.rows_below(node)[i - node.width];
        entries.emplace_back(renumbered(row), panel(i, j) / std::real(panel(j, j)));
      }
      columns_[column] = sorted_column(entries);
    }
  }
}

template <class T>
Index SimplicialFactor<T>::entries() const {
  Index count = 0;
  for (const SparseColumn<T>& column : columns_) count += std::ssize(column.rows);
  return count;
}

template <class T>
Vertex SimplicialFactor<T>::modify(ContextState& context, const Modification<T>& change, bool ldl) {
  constexpr Index terms_at_once = 8;
  const Stopwatch clock;
  const Index rank = change.pattern.cols();
  Transaction<T> transaction(context, columns_, ldl);
  for (Index first = 0; first < rank; first += terms_at_once) {
    const Vertex failed =
        transaction.absorb(terms_of(change, {first, std::min(first + terms_at_once, rank)}, place_),
                           static_cast<double>(first) / static_cast<double>(rank));
    if (failed != none) return failed;
  }
  context.ledger().add({.name = "updown",
                        .device = "cpu",
                        .calls = 1,
                        .seconds = clock.seconds(),
                        .flops = transaction.flops()});
  transaction.commit();
  return n();
}

template <class T>
void SimplicialFactor<T>::solve(BasicMatrix<T> b, const Sweeps& sweeps) const {
  std::vector<T> y(n());
  for (Index r = 0; r < b.cols; ++r) {
    for (Vertex k = 0; k < n(); ++k) y[k] = b(sweeps.permute ? order_[k] : k, r);
    sweep(y, sweeps);
    for (Vertex k = 0; k < n(); ++k) b(sweeps.unpermute ? order_[k] : k, r) = y[k];
  }
}

/// The sweeps are with C = L sqrt|D|, so each brings a division by sqrt|D|.
template <class T>
void SimplicialFactor<T>::sweep(std::vector<T>& y, const Sweeps& sweeps) const {
  for (Vertex j = 0; j < n(); ++j) {
    const SparseColumn<T>& column = columns_[j];
    const Real<T> root = scale_factor(Scaling::root, pivot_of(column));
    if (const T known = y[j]; sweeps.forward && known != T{}) {
      for (Index k = 1; k < std::ssize(column.rows); ++k) {
        y[column.rows[k]] -= column.values[k] * known;
      }
    }
    y[j] *= scale_factor(sweeps.scaling, pivot_of(column)) / (sweeps.forward ? root : 1) /
            (sweeps.backward ? root : 1);
  }
  if (!sweeps.backward) return;
  for (Vertex j = n() - 1; j >= 0; --j) {
    const SparseColumn<T>& column = columns_[j];
    T sum{};
    for (Index k = 1; k < std::ssize(column.rows); ++k) {
      sum += conjugate(column.values[k]) * y[column.rows[k]];
    }
    y[j] -= sum;
  }
}

template <class T>
std::vector<Real<T>> SimplicialFactor<T>::pivots() const {
  std::vector<Real<T>> found(n());
  std::ranges::transform(columns_, found.begin(), pivot_of<T>);
  return found;
}

template <class T>
CholeskyFactor<T> SimplicialFactor<T>::exported(bool ldl) const {
  CholeskyFactor<T> l{.column_starts = {0}};
  l.row_indices.reserve(entries());
  l.values.reserve(entries());
  for (const SparseColumn<T>& column : columns_) {
    const Real<T> diagonal = ldl ? 1 : std::sqrt(pivot_of(column));
    l.row_indices.insert(l.row_indices.end(), column.rows.begin(), column.rows.end());
    l.values.push_back(diagonal);
    for (const T value : std::span(column.values).subspan(1)) l.values.push_back(value * diagonal);
    l.column_starts.push_back(std::ssize(l.values));
  }
  return l;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) template class SimplicialFactor<T>;
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)

}  // namespace yoke::cholesky
