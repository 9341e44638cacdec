#include "sparse/symbolic/normal_product.hpp"

#include <fmt/format.h>

#include "core/units.hpp"
#include "sparse/symbolic/tree.hpp"
#include "sparse/transpose/transpose.hpp"
#include "yoke/error.hpp"

namespace yoke::sparse {

NormalProduct::NormalProduct(const Pattern& a, double budget) : a_(a), product_{.rows = a.rows} {
  // Includes the entry's value, its graph edges and its position in the factor.
  constexpr double bytes_per_entry = 48;
  const auto require = [&](double entries) {
    if (entries * bytes_per_entry <= budget) return;
    throw MemoryError(fmt::format(
        "A A' has at least {:.0f} entries, which need {} on the host, but there is only {}",
        entries, format_bytes(entries * bytes_per_entry), format_bytes(budget)));
  };
  // One dense column fills the whole product.
  for (Vertex k = 0; k < a.cols(); ++k) {
    const Index count = a.starts[k + 1] - a.starts[k];
    require(real_product(count, count + 1) / 2);
  }

  const std::vector<Index> wide(a.indices.begin(), a.indices.end());
  auto rows = transpose::transpose_pattern<Index>(a.rows, a.starts, wide, transpose::Sources::keep);
  row_starts_ = std::move(rows.starts);
  row_columns_ = std::move(rows.indices);
  row_entries_ = std::move(rows.sources);

  std::vector<Vertex> last_column_with(a.rows, none);
  for (Vertex j = 0; j < a.rows; ++j) {
    for_each_term(j, [&](Index /*in_row_j*/, Index in_row_i) {
      const Vertex i = a.indices[in_row_i];
      if (std::exchange(last_column_with[i], j) != j) product_.indices.push_back(i);
    });
    product_.starts.push_back(std::ssize(product_.indices));
    require(static_cast<double>(product_.entries()));
  }
}

}  // namespace yoke::sparse
