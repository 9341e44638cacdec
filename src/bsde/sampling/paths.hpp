#pragma once

// The samplers are written once, for a `Worker`: a thread of the CPU, or a group of a GPU's lanes
// that divide the components of each vector. It has
//
//   Vector, size(), index(c)   this lane's components, and their places in the whole
//   is_leader()                true in one lane
//   reduce<op>(v)              over all components, with the result in each lane
//   has_matrix()               whether the correlation is a whole matrix
//   multiply(columns, v)       a product with such a matrix, in place
//   draw_normals(stream, v), exponentiate(v)
//   terminal(x), driver(t, x, y, z), obstacle(t, x), uses_z()

#include "bsde/formula/operations.hpp"
#include "bsde/sampling/job.hpp"

namespace yoke::bsde {

template <class Worker>
using VectorOf = typename Worker::Vector;  // NOLINT(readability-redundant-typename): C++17

template <class Worker>
YOKE_HOST_DEVICE void mix(Worker& worker, const Mixing& mixing, VectorOf<Worker>& v) {
  if (worker.has_matrix()) {
    worker.multiply(mixing.columns, v);
  } else if (mixing.common != 0) {
    const auto shared = mixing.common * worker.template reduce<Op::add>(v);
    for (int c = 0; c < worker.size(); ++c) v[c] = mixing.own * v[c] + shared;
  }
}

template <class Worker>
YOKE_HOST_DEVICE void start(Worker& worker, const Forward& forward, VectorOf<Worker>& x) {
  for (int c = 0; c < worker.size(); ++c) x[c] = forward.x0[worker.index(c)];
}

/// `move` is of the logarithm if the process is geometric. It is overwritten.
template <class Worker>
YOKE_HOST_DEVICE void apply_move(Worker& worker, const Forward& forward,
                                 const VectorOf<Worker>& from, VectorOf<Worker>& move,
                                 VectorOf<Worker>& to) {
  if (forward.is_geometric) {
    worker.exponentiate(move);
    for (int c = 0; c < worker.size(); ++c) to[c] = from[c] * move[c];
  } else {
    for (int c = 0; c < worker.size(); ++c) to[c] = from[c] + move[c];
  }
}

/// The exact step from `from` over `time`, for independent standard normals `noise`.
template <class Worker>
YOKE_HOST_DEVICE void advance(Worker& worker, const Forward& forward, const VectorOf<Worker>& from,
                              double time, const VectorOf<Worker>& noise, VectorOf<Worker>& to) {
  VectorOf<Worker> move;
  for (int c = 0; c < worker.size(); ++c) move[c] = noise[c];
  mix(worker, forward.correlate, move);
  const double root_time = std::sqrt(time);
  for (int c = 0; c < worker.size(); ++c) {
    const int i = worker.index(c);
    move[c] = forward.drift[i] * time + forward.volatility[i] * root_time * move[c];
  }
  apply_move(worker, forward, from, move, to);
}

/// Sums one chunk of a job. `sample(stream, z)` returns a sample of y, and adds one to z.
template <class Worker, class Sample>
YOKE_HOST_DEVICE void sum_chunk(Worker& worker, const Job& job, int chunk, Sample sample) {
  double sum = 0;
  double squares = 0;
  double cubes = 0;
  VectorOf<Worker> z;
  for (int c = 0; c < worker.size(); ++c) z[c] = 0;
  for (std::int64_t k = chunk; k < job.count; k += job.chunks) {
    const double y = sample(job.stream.child(job.first + k), z);
    sum += y;
    squares += y * y;
    cubes += y * y * std::fabs(y);
  }
  mix(worker, job.forward.to_hedge, z);

  const int dimension = job.forward.dimension;
  double* const sums = job.sums + static_cast<std::int64_t>(chunk) * (moment_count + dimension);
  if (worker.is_leader()) {
    sums[0] = sum;
    sums[1] = squares;
    sums[2] = cubes;
  }
  for (int c = 0; c < worker.size(); ++c) {
    if (worker.index(c) < dimension) sums[moment_count + worker.index(c)] = z[c];
  }
}

}  // namespace yoke::bsde
