#include "bsde/cpu/vector_unit.hpp"

// Included first, so that they are not compiled for a specific instruction set.
#include <algorithm>
#include <utility>

#include "bsde/cpu/row.hpp"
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
HWY_INLINE bool operate_on_lanes(const double* operand, double* result) {
  const Reals x = hn::LoadU(reals, operand);
  const auto is_in_range = hn::And(hn::Gt(x, hn::Set(reals, op == Op::exp ? -700 : 1e-300)),
                                   hn::Lt(x, hn::Set(reals, op == Op::exp ? 700 : 1e300)));
  if (!hn::AllTrue(reals, is_in_range)) return false;
  hn::StoreU(op == Op::exp ? hn::Exp(reals, x) : hn::Log(reals, x), reals, result);
  return true;
}

template <Op op>
HWY_INLINE void operate_on_array(int count, const double* a, const double* b, const double* c,
                                 double* result) {
  int first = 0;
  if constexpr (op == Op::exp || op == Op::log) {
    while (first + lanes <= count && operate_on_lanes<op>(a + first, result + first))
      first += lanes;
  }
#pragma omp simd
  for (int k = first; k < count; ++k) result[k] = operate<op>(a[k], b[k], c[k]);
}

template <Op op>
void operate_on_row(const Row& a, const Row& b, const Row& c, Row& result) {
  operate_on_array<op>(Row::width, a.values, b.values, c.values, result.values);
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

/// The pairs of `count` children from the `first`. The arrays are filled to whole vectors.
template <int max_width>
void box_muller(Stream stream, std::int64_t first, int count, float* cosines, float* sines) {
  constexpr hn::CappedTag<float, max_width> floats;
  constexpr int width = static_cast<int>(hn::MaxLanes(floats));
  // Two passes, to avoid store-forwarding stalls from loading a vector just stored in pieces.
  const int whole_vectors = (count + width - 1) / width * width;
#pragma omp simd
  for (int k = 0; k < whole_vectors; ++k) {
    const Stream pair = stream.child(first + k);
    cosines[k] = pair.tail();
    sines[k] = pair.angle();
  }
  for (int k = 0; k < count; k += width) {
    const auto log_tail = hn::Log(floats, hn::LoadU(floats, cosines + k));
    const auto radius = hn::Sqrt(hn::Mul(hn::Set(floats, -2), log_tail));
    const auto angle = hn::LoadU(floats, sines + k);
    hn::StoreU(hn::Mul(radius, hn::Cos(floats, angle)), floats, cosines + k);
    hn::StoreU(hn::Mul(radius, hn::Sin(floats, angle)), floats, sines + k);
  }
}

void draw_normals(Stream stream, int count, double* normals) {
  const int pairs = (count + 1) / 2;
  float firsts[max_dimensions / 2 + 8];
  float seconds[max_dimensions / 2 + 8];
  box_muller<8>(stream, 0, pairs, firsts, seconds);
  for (int k = 0; k < pairs; ++k, normals += 2) {
    normals[0] = firsts[k];
    normals[1] = seconds[k];
  }
}

void draw_pairs(Stream stream, std::int64_t first, Row& cosines, Row& sines) {
  float firsts[Row::width];
  float seconds[Row::width];
  box_muller<16>(stream, first, Row::width, firsts, seconds);
#pragma omp simd
  for (int p = 0; p < Row::width; ++p) {
    cosines.values[p] = firsts[p];
    sines.values[p] = seconds[p];
  }
}

HWY_INLINE Reals load(const Row& row, int p) {
  return hn::Load(reals, row.values + p);
}

HWY_INLINE void store(Reals value, Row& row, int p) {
  hn::Store(value, reals, row.values + p);
}

/// constant + dot(slopes, rows), for the paths from p.
HWY_INLINE Reals combine(double constant, const double* slopes, int count, const Row* rows, int p) {
  Reals sum = hn::Set(reals, constant);
  for (int k = 0; k < count; ++k)
    sum = hn::MulAdd(hn::Set(reals, slopes[k]), load(rows[k], p), sum);
  return sum;
}

void evaluate_network(const Network& network, int count, const Row* features, Row* slopes,
                      Row& value) {
  const Reals one = hn::Set(reals, 1);
  for (int p = 0; p < Row::width; p += lanes) {
    Reals sum = combine(network.linear.constant, network.linear.slopes, count, features, p);
    Row unit_slopes[max_units];
    for (int j = 0; j < network.units; ++j) {
      const Affine& input = network.inputs[j];
      const Reals u = combine(input.constant, input.slopes, count, features, p);
      const Reals square = hn::MulAdd(u, u, one);
      const Reals share = hn::Div(hn::Set(reals, network.weights[j]), hn::Sqrt(square));
      sum = hn::MulAdd(share, square, sum);
      store(hn::Mul(share, u), unit_slopes[j], 0);
    }
    store(sum, value, p);
    for (int k = 0; k < count; ++k) {
      Reals slope = hn::Set(reals, network.linear.slopes[k]);
      for (int j = 0; j < network.units; ++j) {
        slope =
            hn::MulAdd(hn::Set(reals, network.inputs[j].slopes[k]), load(unit_slopes[j], 0), slope);
      }
      store(slope, slopes[k], p);
    }
  }
}

/// With s(u) = sqrt(1 + u^2), a unit adds weight (s(u) + s'(u) du).
void differentiate_network(const Network& network, int count, const Row* features, Row* derivatives,
                           int stride) {
  const Reals one = hn::Set(reals, 1);
  const Row* const changes = features + count;
  for (int p = 0; p < Row::width; p += lanes) {
    std::int64_t next = 0;
    for (int j = -1; j < network.units; ++j) {
      Reals per_input = one;
      Reals per_change = one;
      if (j >= 0) {
        const Affine& input = network.inputs[j];
        const Reals u = combine(input.constant, input.slopes, count, features, p);
        const Reals du = combine(0, input.slopes, count, changes, p);
        const Reals square = hn::MulAdd(u, u, one);
        const Reals inverse = hn::Div(one, hn::Sqrt(square));
        const Reals share = hn::Mul(hn::Set(reals, network.weights[j]), inverse);
        store(hn::Mul(hn::MulAdd(u, du, square), inverse), derivatives[next++ * stride], p);
        per_input = hn::Mul(share, hn::MulAdd(hn::Mul(inverse, inverse), du, u));
        per_change = hn::Mul(share, u);
      }
      store(per_input, derivatives[next++ * stride], p);
      for (int k = 0; k < count; ++k) {
        store(hn::MulAdd(per_input, load(features[k], p), hn::Mul(per_change, load(changes[k], p))),
              derivatives[next++ * stride], p);
      }
    }
  }
}

template <int... k>
VectorUnit unit_of(std::integer_sequence<int, k...> /*ops*/) {
  return {target_name(HWY_TARGET, lanes),
          {&operate_on_array<Op{k}>...},
          {&operate_on_row<Op{k}>...},
          reduce,
          draw_normals,
          draw_pairs,
          evaluate_network,
          differentiate_network};
}

VectorUnit this_unit() {
  return unit_of(std::make_integer_sequence<int, op_count>());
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
