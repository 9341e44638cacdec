#include "suite/spmv/cpu.hpp"

#include <algorithm>

#include "core/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "suite/spmv/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::suite::spmv::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// `sum`, plus the products of a vector of entries from the kth.
template <class T, class Vector>
HWY_INLINE Vector add_products(const Operands<T>& at, Index k, Vector sum) {
  constexpr hn::ScalableTag<T> reals;
  const auto columns = hn::LoadU(hn::Rebind<std::int32_t, decltype(reals)>(), at.columns + k);
  const auto values = hn::LoadU(reals, at.values + k);
  if constexpr (sizeof(T) == sizeof(std::int32_t)) {
    return hn::MulAdd(values, hn::GatherIndex(reals, at.x, columns), sum);
  } else {
    const auto wide = hn::PromoteTo(hn::RebindToSigned<decltype(reals)>(), columns);
    return hn::MulAdd(values, hn::GatherIndex(reals, at.x, wide), sum);
  }
}

template <class T>
void multiply_rows(const Operands<T>& csr, Range rows) {
  constexpr hn::ScalableTag<T> reals;
  constexpr Index lanes = hn::MaxLanes(reals);
  for (Index i = rows.begin; i < rows.end; ++i) {
    const Index end = csr.bounds[i + 1];
    Index k = csr.bounds[i];
    auto sums = hn::Zero(reals);
    for (; k + lanes <= end; k += lanes) sums = add_products(csr, k, sums);
    T sum = hn::GetLane(hn::SumOfLanes(reals, sums));
    for (; k < end; ++k) sum += csr.values[k] * csr.x[csr.columns[k]];
    csr.y[i] = sum;
  }
}

/// A block of rows goes slot by slot, so that memory is read in long runs. Unused slots hold zeros.
template <class T>
void multiply_slots(const Operands<T>& ellpack, Range rows, Index pitch) {
  constexpr hn::ScalableTag<T> reals;
  constexpr Index block = 2048;
  for (Index first = rows.begin; first < rows.end; first += block) {
    const Index count = std::min(block, rows.end - first);
    const Index width = *std::max_element(ellpack.bounds + first, ellpack.bounds + first + count);
    HWY_ALIGN T sums[block] = {};
    for (Index slot = 0; slot < width; ++slot) {
      for (Index i = 0; i < count; i += hn::MaxLanes(reals)) {
        hn::Store(add_products(ellpack, slot * pitch + first + i, hn::Load(reals, sums + i)), reals,
                  sums + i);
      }
    }
    std::copy_n(sums, count, ellpack.y + first);
  }
}

}  // namespace
}  // namespace yoke::suite::spmv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::suite::spmv {

template <class T>
void multiply_rows(const Operands<T>& csr, Range rows) {
  YOKE_BEST_VERSION(multiply_rows<T>)(csr, rows);
}

template <class T>
void multiply_slots(const Operands<T>& ellpack, Range rows, Index pitch) {
  YOKE_BEST_VERSION(multiply_slots<T>)(ellpack, rows, pitch);
}

template void multiply_rows(const Operands<float>&, Range);
template void multiply_rows(const Operands<double>&, Range);
template void multiply_slots(const Operands<float>&, Range, Index);
template void multiply_slots(const Operands<double>&, Range, Index);

}  // namespace yoke::suite::spmv
#endif
