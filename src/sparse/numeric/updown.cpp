#include "sparse/numeric/updown.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <unordered_map>
#include <utility>

#include "core/norms.hpp"
#include "core/stopwatch.hpp"
#include "core/units.hpp"
#include "sparse/numeric/breakdown.hpp"
#include "sparse/symbolic/tree.hpp"

namespace yoke::sparse {
namespace {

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

/// Method C1 of Gill, Golub, Murray and Saunders, made sparse as by Davis and Hager. It saves each
/// column before changing it, and restores them all unless it is committed.
template <class T>
class Transaction {
 public:
  Transaction(SimplicialFactor<T>& factor, bool ldl)
      : factor_(factor), context_(factor.context()), columns_(factor.columns()), ldl_(ldl) {}
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  ~Transaction() {
    for (auto& [j, column] : originals_) columns_[j] = std::move(column);
    if (!originals_.empty()) factor_.note_new_pattern();
  }

  void commit() { originals_.clear(); }
  [[nodiscard]] double flops() const { return flops_; }

  /// Whether a pivot has changed its sign, or has fallen below its floor.
  [[nodiscard]] bool has_suspect_pivot() const {
    return std::ranges::any_of(originals_, [&](const auto& original) {
      const FactorColumn<T>& column = columns_[original.first];
      const double pivot = original.second.pivot() < 0 ? -column.pivot() : column.pivot();
      return is_suspect_pivot(pivot, column.magnitude, column.floor);
    });
  }

  /// The terms advance together, so that each column comes from memory once for all of them.
  /// Returns the first column whose pivot fails, or `none`.
  Vertex absorb(std::vector<Term<T>> terms, double progress) {
    for (const Term<T>& term : terms) note_magnitudes(term.w);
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
  /// Saves column j for rollback, and returns it for modification.
  FactorColumn<T>& saved(Vertex j) {
    FactorColumn<T>& column = columns_[j];
    if (originals_.try_emplace(j, column).second) budget(std::ssize(column.rows));
    return column;
  }

  void note_magnitudes(const SparseColumn<T>& w) {
    for (Index k = 0; k < std::ssize(w.rows); ++k) {
      raise_to(saved(w.rows[k]).magnitude, std::norm(Wide<T>{w.values[k]}));
    }
  }

  /// Saves column j, and gives it and the term the union of their patterns.
  FactorColumn<T>& prepared(Vertex j, Term<T>& term) {
    FactorColumn<T>& column = saved(j);
    if (std::ranges::equal(column.rows, term.rows())) return column;

    united_.clear();
    std::ranges::set_union(column.rows, term.rows(), std::back_inserter(united_));
    if (const Index fill = std::ssize(united_) - std::ssize(column.rows); fill > 0) {
      budget(fill);
      factor_.note_new_pattern();
      column = {widened(column, 0, united_), column.magnitude, column.floor};
    }
    term.w = widened(term.w, std::exchange(term.first, 0), united_);
    return column;
  }

  /// With p the term's leading entry: d' = d + weight |p|^2, w' = w - p l, l' = l + w' weight
  /// conj(p) / d', and weight' = weight d / d'. Returns whether d' is a valid pivot.
  bool eliminate(Term<T>& term, FactorColumn<T>& column) {
    T* const w = &term.w.values[term.first];
    T* const l = column.values.data();
    const T p = w[0];
    const Real<T> before = column.pivot();
    const Real<T> after = before + term.weight * std::norm(p);
    if (!is_valid_pivot(after, ldl_)) return false;

    const T gain = conjugate(p) * (term.weight / after);
    const Index height = std::ssize(column.rows);
    for (Index i = 1; i < height; ++i) {
      w[i] -= p * l[i];
      l[i] += gain * w[i];
    }
    l[0] = after;
    raise_to(column.magnitude, std::abs(after));
    term.weight *= before / after;
    flops_ += real_product(4, height);
    return true;
  }

  /// The fill is not known beforehand, so memory is budgeted incrementally.
  void budget(Index entries) {
    constexpr double instalment = 64 * mebibyte;
    unbudgeted_bytes_ += SimplicialFactor<T>::bytes(1, entries);
    if (unbudgeted_bytes_ < instalment) return;
    context_.require_host_memory(2 * std::exchange(unbudgeted_bytes_, 0), "updating the factor");
  }

  SimplicialFactor<T>& factor_;
  ContextState& context_;
  std::span<FactorColumn<T>> columns_;
  bool ldl_;
  std::unordered_map<Vertex, FactorColumn<T>> originals_;
  std::vector<Vertex> united_;
  double unbudgeted_bytes_ = 0;
  double flops_ = 0;
  Index steps_ = 0;
};

template <class T>
std::vector<Term<T>> terms_of(const Modification<T>& change, Range columns,
                              std::span<const Vertex> steps) {
  std::vector<Term<T>> terms;
  std::vector<std::pair<Vertex, T>> entries;
  for (Index k = columns.begin; k < columns.end; ++k) {
    entries.clear();
    for (Index at = change.pattern.starts[k]; at < change.pattern.starts[k + 1]; ++at) {
      entries.emplace_back(steps[change.pattern.indices[at]], change.values[at]);
    }
    terms.push_back({sorted_column(entries), static_cast<Real<T>>(change.sign)});
  }
  return terms;
}

}  // namespace

template <class T>
void modify(SimplicialFactor<T>& factor, const Modification<T>& change, bool ldl,
            const std::function<void(bool)>& verify) {
  constexpr Index terms_at_once = 8;
  const Stopwatch clock;
  const Index rank = change.pattern.cols();
  Transaction<T> transaction(factor, ldl);
  for (Index first = 0; first < rank; first += terms_at_once) {
    const Range terms{first, std::min(first + terms_at_once, rank)};
    const Vertex failed =
        transaction.absorb(terms_of(change, terms, factor.steps()),
                           static_cast<double>(first) / static_cast<double>(rank));
    if (failed != none) throw Breakdown::at_pivot(ldl, factor.order()[failed], factor.order());
  }
  factor.context().ledger().add({.name = "updown",
                                 .device = "cpu",
                                 .calls = 1,
                                 .seconds = clock.seconds(),
                                 .flops = transaction.flops()});
  verify(transaction.has_suspect_pivot());
  transaction.commit();
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T)                                                \
  template void modify(SimplicialFactor<T>&, const Modification<T>&, bool, \
                       const std::function<void(bool)>&);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::sparse
