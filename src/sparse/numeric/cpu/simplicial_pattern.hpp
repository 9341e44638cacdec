#pragma once

#include "sparse/symbolic/symbolic.hpp"

namespace yoke::sparse {

/// The strict lower triangle of L, by columns and by rows.
struct SimplicialPattern {
  struct Entry {
    Vertex col;
    Vertex place;  ///< in its column's list
  };

  /// One of the matrix's entries; see `Placement::source`.
  struct Given {
    Vertex col;
    Vertex source;
  };

  /// Neighbouring columns that a sweep takes together. Each but the last has the next one's row. In
  /// a path it has no other, and otherwise it has all of the next one's too.
  struct Group {
    static constexpr Vertex max_size = 4;  ///< unless it is a path

    Vertex first;
    Vertex size;
  };

  /// `entries` are those of L with its diagonal.
  SimplicialPattern(const Symbolic& plan, Index entries);

  Array<Index> given_starts;
  Array<Given> given;  ///< by rows, with the diagonal
  Array<Vertex> row_starts;
  Array<Entry> row_entries;  ///< each after those that it depends on
  Array<Vertex> starts;
  Array<Vertex> rows;
  Array<Group> groups;

 private:
  void list_given_rows(const Symbolic& plan);
  void list_rows(Vertex n, Index entries);
  void list_columns(Vertex n);
  void list_groups(Vertex n);
};

}  // namespace yoke::sparse
