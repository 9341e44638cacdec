#pragma once

// What the fuzzers of matrix files require of any bytes: either a short, printable message, or a
// valid matrix that can be written and read back.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <span>

#include "gallery/named_input.hpp"
#include "io/write.hpp"
#include "yoke/error.hpp"

namespace yoke::fuzz {

inline const io::ReadOptions options{.threads = 1, .memory_limit = 1 << 20};

inline void require(bool condition) {
  if (!condition) std::abort();
}

/// The name of a file in memory that holds `bytes` until the next call.
inline std::string as_file(std::string_view bytes) {
  static const int file = memfd_create("matrix", 0);
  require(ftruncate(file, 0) == 0);
  require(pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return "/dev/fd/" + std::to_string(file);
}

inline void check_values(const std::vector<double>& values, Index count) {
  require(std::ssize(values) == count);
  require(std::ranges::all_of(values, [](double x) { return std::isfinite(x); }));
}

inline void check_matrix(const SparseMatrix& a, io::Symmetry symmetry) {
  require(std::ssize(a.starts) == a.cols + 1 && std::ranges::is_sorted(a.starts));
  require(a.starts.front() == 0 && a.starts.back() == a.entries());
  for (Index col = 0; col < a.cols; ++col) {
    const auto rows = std::span(a.indices).subspan(a.starts[col], a.column(col).size());
    require(std::ranges::adjacent_find(rows, std::greater_equal()) == rows.end());
    const Index top = symmetry == io::Symmetry::general ? 0 : col;
    require(rows.empty() || (rows.front() >= top && rows.back() < a.rows));
  }
  check_values(a.values, a.entries() * a.width());
}

/// Returns whether `action` ended without a refusal.
inline bool succeeds(const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    const std::string_view message = error.what();
    require(message.size() < 1000);
    require(std::ranges::all_of(message, [](char c) { return c >= ' ' && c <= '~'; }));
    return false;
  }
}

/// Whatever is accepted as a list lies within its shape.
inline void check_list(const io::EntryList& list) {
  require(std::ssize(list.values) == list.entries() * list.type.bytes);
  for (int mode = 0; mode < list.order(); ++mode) {
    require(std::ssize(list.coordinates[mode]) == list.entries());
    for (const Index at : list.coordinates[mode]) require(at >= 0 && at < list.shape[mode]);
  }
}

inline void check_file(std::string_view bytes) {
  const std::string file = as_file(bytes);
  const io::EntryHints hints{.fortran_scaling = true, .pattern = io::PatternValues::ones};
  io::Job job(file, "read", options);
  succeeds([&] { check_list(io::read_all_entries(options, hints, job).list); });
  io::SparseInput input;
  if (!succeeds([&] { input = io::read_sparse(file, options, hints); })) return;
  check_matrix(input.matrix, input.symmetry);
  succeeds([&] {
    check_matrix(io::read_hermitian(file, options, hints).matrix, io::Symmetry::hermitian);
  });
  succeeds([&] {
    const DenseMatrix x = io::read_dense(file, options, hints).matrix;
    check_values(x.values, x.rows * x.cols * x.width());
  });

  const std::string copy = as_file(io::encode_sparse(input.matrix, input.symmetry, {}));
  require(io::read_sparse(copy, {.threads = 1}).matrix == input.matrix);
}

}  // namespace yoke::fuzz
