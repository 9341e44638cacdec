#include "bsde/cpu/vector_unit.hpp"

// Included first, so that they are not compiled for a specific instruction set.
#include <algorithm>
#include <utility>

#include "core/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bsde/cpu/vector_unit.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// after highway.h
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::bsde::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, 8> reals;
constexpr int lanes = static_cast<int>(hn::MaxLanes(reals));
using Reals = hn::Vec<decltype(reals)>;

/// Highway's exponential and logarithm are valid only within a range; other arguments use the
/// standard library's.
template <Op op>
bool operate_on_lanes(const double* operand, double* result) {
  const Reals x = hn::LoadU(reals, operand);
  const auto is_in_range = hn::And(hn::Gt(x, hn::Set(reals, op == Op::exp ? -700 : 1e-300)),
                                   hn::Lt(x, hn::Set(reals, op == Op::exp ? 700 : 1e300)));
  if (!hn::AllTrue(reals, is_in_range)) return false;
  hn::StoreU(op == Op::exp ? hn::Exp(reals, x) : hn::Log(reals, x), reals, result);
  return true;
}

template <Op op>
void operate_on_row(int count, const double* a, const double* b, const double* c, double* result) {
  int first = 0;
  if constexpr (op == Op::exp || op == Op::log) {
    while (first + lanes <= count && operate_on_lanes<op>(a + first, result + first))
      first += lanes;
  }
#pragma omp simd
  for (int k = first; k < count; ++k) result[k] = operate<op>(a[k], b[k], c[k]);
}

template <int... k>
auto operations(std::integer_sequence<int, k...> /*ops*/) {
  return std::array{&operate_on_row<Op{k}>...};
}

template <Op op>
double reduce_by(int count, const double* values) {
  double result = neutral(op);
  int k = 0;
  if (count >= 2 * lanes) {
    Reals partial = hn::Set(reals, result);
    for (; k + lanes <= count; k += lanes) {
      const Reals next = hn::LoadU(reals, values + k);
      if constexpr (op == Op::add || op == Op::multiply) {
        partial = op == Op::add ? hn::Add(partial, next) : hn::Mul(partial, next);
      } else {
        const auto is_better = op == Op::min ? hn::Lt(next, partial) : hn::Gt(next, partial);
        partial = hn::IfThenElse(hn::Or(is_better, hn::IsNaN(next)), next, partial);
      }
    }
    double each[lanes];
    hn::StoreU(partial, reals, each);
    for (const double value : each) result = operate<op>(result, value, 0);
  }
  for (; k < count; ++k) result = operate<op>(result, values[k], 0);
  return result;
}

double reduce(Op op, int count, const double* values) {
  if (op == Op::add) return reduce_by<Op::add>(count, values);
  if (op == Op::multiply) return reduce_by<Op::multiply>(count, values);
  return op == Op::min ? reduce_by<Op::min>(count, values) : reduce_by<Op::max>(count, values);
}

void draw_normals(Stream stream, int count, double* normals) {
  constexpr hn::CappedTag<float, 8> floats;
  constexpr int width = static_cast<int>(hn::MaxLanes(floats));
  const int pairs = (count + 1) / 2;
  // Two passes, to avoid store-forwarding stalls from loading a vector just stored in pieces.
  float firsts[max_dimensions / 2 + width];
  float seconds[max_dimensions / 2 + width];
  const int whole_vectors = (pairs + width - 1) / width * width;
#pragma omp simd
  for (int k = 0; k < whole_vectors; ++k) {
    const Stream pair = stream.child(k);
    firsts[k] = pair.tail();
    seconds[k] = pair.angle();
  }
  for (int k = 0; k < pairs; k += width) {
    const auto log_tail = hn::Log(floats, hn::LoadU(floats, firsts + k));
    const auto radius = hn::Sqrt(hn::Mul(hn::Set(floats, -2), log_tail));
    const auto angle = hn::LoadU(floats, seconds + k);
    hn::StoreU(hn::Mul(radius, hn::Cos(floats, angle)), floats, firsts + k);
    hn::StoreU(hn::Mul(radius, hn::Sin(floats, angle)), floats, seconds + k);
  }
  for (int k = 0; k < pairs; ++k, normals += 2) {
    normals[0] = firsts[k];
    normals[1] = seconds[k];
  }
}

VectorUnit this_unit() {
  return {target_name(HWY_TARGET, lanes), operations(std::make_integer_sequence<int, op_count>()),
          reduce, draw_normals};
}

}  // namespace
}  // namespace yoke::bsde::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::bsde::cpu {

const std::vector<VectorUnit>& vector_units() {
  static const std::vector<VectorUnit> supported = YOKE_CALL_EACH_VERSION(this_unit);
  return supported;
}

}  // namespace yoke::bsde::cpu
#endif
