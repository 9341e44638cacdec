#pragma once

#include <span>

#include "sparse/ordering/nd/mesh.hpp"
#include "sparse/ordering/nd/team.hpp"

namespace yoke::ordering::nd {

/// Removes the vertices that need no dissection: dense rows, which go last; rows that are
/// indistinguishable from another, which go with it; and vertices with one or two neighbours, which
/// go first.
class Reduction {
 public:
  /// `graph` must outlive this.
  Reduction(Team& team, const Graph& graph);

  /// What is left to dissect.
  [[nodiscard]] FineMesh take_core() { return std::move(mesh_); }

  /// The order of the whole graph that follows from one of the core.
  void expand(std::span<const Vertex> core_order, std::span<Vertex> order) const;

 private:
  void set_dense_rows_aside();
  void merge_twins();
  bool peel();

  template <class Redirect>
  void keep(const Scratch<Vertex>& kept, const Redirect& redirect);

  Team& team_;
  FineMesh mesh_;
  Scratch<Vertex> names_;      ///< each mesh vertex's number in the graph
  Scratch<Vertex> next_twin_;  ///< in the graph; empty if there are none
  Scratch<Vertex> first_;
  Scratch<Vertex> last_;
};

}  // namespace yoke::ordering::nd
