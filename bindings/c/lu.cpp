#include "yoke/lu.hpp"

#include <algorithm>

#include "indices.hpp"

namespace yoke::c {
extern "C" {

yoke_status yoke_lu_factor(yoke_context* context, const yoke_dense_matrix* a,
                           const yoke_dense_options* options, int64_t* pivots, int base) {
  return guarded([&] {
    const int first = base_of(base);
    const std::span room = list_of(pivots, required(a, "the matrix").rows, "the list of pivots");
    const std::vector<std::int64_t> found = with_scalar(a->scalar, [&]<class T>(T) {
      return lu_factor<T>(context_of(context), view_of<T>(*a), options_of(options));
    });
    std::ranges::transform(found, room.begin(), [&](std::int64_t row) { return row + first; });
  });
}

yoke_status yoke_lu_solve(yoke_context* context, const yoke_dense_matrix* factors,
                          const int64_t* pivots, int base, int op, const yoke_dense_matrix* b) {
  return guarded([&] {
    const std::int64_t n = required(factors, "the matrix of factors").rows;
    require_scalar(required(b, "the right-hand side").scalar, factors->scalar,
                   "the right-hand side");
    const std::span given = list_of(pivots, n, "the list of pivots");
    const ZeroBased rows({YOKE_INT64, base, YOKE_ON_HOST}, pivots, n, n, "pivots");
    with_scalar(b->scalar, [&]<class T>(T) {
      lu_solve<T>(context_of(context), view_of<const T>(*factors),
                  {static_cast<const std::int64_t*>(rows.view().data()), given.size()},
                  view_of<T>(*b), operator_of(op));
    });
  });
}

}  // extern "C"
}  // namespace yoke::c
