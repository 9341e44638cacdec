#pragma once

// The part of a `Worker` that is implemented by a group of GPU lanes. Generated code adds the
// formulas.

#include "bsde/sampling/paths.hpp"

namespace yoke::bsde {

/// Each of a group of lanes holds `count` neighbouring components in registers. `Group` has `size`,
/// `lane()`, and `from(lane, value)`, which gives the value that another lane passed to it.
template <class Group, int dimension, int count>
struct Lanes {
  struct Vector {
    YOKE_HOST_DEVICE double& operator[](int c) { return components[c]; }
    YOKE_HOST_DEVICE double operator[](int c) const { return components[c]; }

    double components[count];
  };

  static constexpr int lanes = Group::size;
  static constexpr int size() { return count; }

  [[nodiscard]] YOKE_HOST_DEVICE int index(int c) const { return Group::lane() * count + c; }
  [[nodiscard]] YOKE_HOST_DEVICE bool is_leader() const { return Group::lane() == 0; }

  template <Op op>
  YOKE_HOST_DEVICE double reduce(const Vector& v) const {
    double result = neutral(op);
    for (int c = 0; c < count; ++c) {
      if (index(c) < dimension) result = operate<op>(result, v[c], 0);
    }
    // The operations commute, so all lanes get the same bits, and then take the same branches.
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
      result = operate<op>(result, Group::from(Group::lane() ^ distance, result), 0);
    }
    return result;
  }

  YOKE_HOST_DEVICE void multiply(const double* columns, Vector& v) const {
    Vector product = {};
    for (int lane = 0; lane * count < dimension; ++lane) {
      for (int k = 0; k < count; ++k) {
        const double factor = Group::from(lane, v[k]);
        if (lane * count + k >= dimension) continue;
        const int column = (lane * count + k) * padded(dimension);
        for (int c = 0; c < count; ++c) product[c] += columns[column + index(c)] * factor;
      }
    }
    for (int c = 0; c < count; ++c) v[c] = product[c];
  }

  YOKE_HOST_DEVICE void draw_normals(Stream stream, Vector& v) const {
    for (int c = 0; c < count; c += 2) draw_pair(stream.child(index(c) / 2), c, v);
  }

  YOKE_HOST_DEVICE static void draw_pair(Stream pair, int c, Vector& v) {
    const float radius = Group::radius(pair.tail());
    v[c] = radius * Group::cos(pair.angle());
    v[c + 1] = radius * Group::sin(pair.angle());
  }

  YOKE_HOST_DEVICE void exponentiate(Vector& v) const {
    for (int c = 0; c < count; ++c) v[c] = std::exp(v[c]);
  }
};

#ifdef __CUDACC__
/// Neighbouring lanes of a warp. The groups of one warp may diverge.
template <int width>
struct WarpGroup {
  static constexpr int size = width;

  static __device__ int lane() { return threadIdx.x % width; }

  static __device__ double from(int lane, double value) {
    if (width == 1) return value;
    const unsigned mask = (0xffffffffU >> (32 - width)) << (threadIdx.x % 32 / width * width);
    return __shfl_sync(mask, value, lane, width);
  }

  static __device__ float radius(float tail) { return sqrtf(-2 * logf(tail)); }
  static __device__ float cos(float angle) { return __cosf(angle); }
  static __device__ float sin(float angle) { return __sinf(angle); }
};

/// The `Worker` of stepping.hpp is a whole warp, with a path in each group of its lanes.
template <int lanes, int dimension, int count, int feature_count>
struct Lockstep : Lanes<WarpGroup<lanes>, dimension, count> {
  using Real = double;
  using Vector = VectorOf<Lanes<WarpGroup<lanes>, dimension, count>>;

  static constexpr int width = 32 / lanes;

  static __device__ Vector vector() { return {}; }
  static __device__ int path() { return threadIdx.x % 32 / lanes; }
  static __device__ bool is_first_path() { return path() == 0; }
  static __device__ bool any(double test) { return __any_sync(0xffffffffU, test != 0); }

  static __device__ double mean(double value) {
    for (int distance = 16; distance >= lanes; distance /= 2) {
      value += __shfl_xor_sync(0xffffffffU, value, distance);
    }
    return value / width;
  }

  __device__ void draw_normals(const Noise& noise, Vector& v) const {
    const std::int64_t own = noise.first + (noise.is_shared ? 0 : path());
    for (int c = 0; c < count; c += 2) {
      this->draw_pair(noise.stream.child(this->index(c) / 2).child(own), c, v);
    }
  }

  static __device__ double evaluate(const Network& network, const double* features,
                                    double* slopes) {
    return evaluate_network(network, feature_count, features, slopes);
  }
};
#endif

}  // namespace yoke::bsde
