#pragma once

// Which column of a book gives which term of the contracts.

#include "io/formats/book.hpp"

namespace yoke::pricing {

/// The term that a cell of the header names, if any.
std::optional<Term> term_named(std::string_view heading, const BookOptions& options);

class BookColumns {
 public:
  /// Throws `InputError` if a term that every contract needs has no column, or one has two.
  BookColumns(const io::Header& header, const BookOptions& options, const io::Job& job);

  [[nodiscard]] std::optional<Index> of(Term term) const { return places_[static_cast<int>(term)]; }

  /// Empty if the term has no column.
  [[nodiscard]] std::string_view cell(const io::Record& record, Term term) const {
    const std::optional<Index> column = of(term);
    return column ? record[*column] : "";
  }

  [[nodiscard]] Cells cells(const io::Record& record) const {
    Cells cells;
    for (std::size_t k = 0; k < cells.size(); ++k) {
      if (places_[k]) cells[k].text = record[*places_[k]];
    }
    return cells;
  }

 private:
  std::array<std::optional<Index>, term_names.size()> places_;
};

/// The names of the columns that give no term. Throws `InputError` for one that looks as if it did,
/// has values, and was not ignored on purpose: leaving it out would silently give wrong prices.
std::vector<std::string> unread_columns(const Book& book, const BookColumns& columns,
                                        const BookOptions& options, const io::Job& job);

/// Whether the rows are positions: they have quantities, and no unread column suggests their signs
/// or sizes. If the options need positions, throws `InputError` for such a column.
bool gives_positions(const Book& book, const BookColumns& columns, const BookOptions& options,
                     const io::Job& job);

}  // namespace yoke::pricing
