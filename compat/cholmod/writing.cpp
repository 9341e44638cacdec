#include "writing.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "checks.hpp"
#include "conversions.hpp"
#include "io/contents.hpp"
#include "io/formats/matrix_market.hpp"
#include "io/input.hpp"
#include "io/line_reader.hpp"
#include "sparse/transpose/transpose.hpp"

namespace yoke::cholmod {
namespace {

using io::Symmetry;

Symmetry symmetry_of(const SparseMatrix& a) {
  if (a.rows != a.cols) return Symmetry::general;
  const SparseMatrix mirror = transpose::transposed(a);
  if (mirror.starts != a.starts || mirror.indices != a.indices) return Symmetry::general;
  const auto holds = [&](Symmetry symmetry) {
    for (Index k = 0; k < a.entries(); ++k) {
      if (a.value(k) != io::mirrored(mirror.value(k), symmetry)) return false;
    }
    return true;
  };
  if (a.is_complex && holds(Symmetry::hermitian)) return Symmetry::hermitian;
  if (holds(Symmetry::symmetric)) return Symmetry::symmetric;
  return holds(Symmetry::skew_symmetric) ? Symmetry::skew_symmetric : Symmetry::general;
}

bool has_positive_diagonal(const cholmod_sparse& a) {
  Index positive = 0;
  for_each_stored(a, [&](Index row, Index col, Complex value) {
    positive += row == col && value.real() > 0 && value.imag() == 0;
  });
  return positive == cols_of(a);
}

/// As in CHOLMOD, the diagonal is looked at only where the stype leaves the symmetry open.
int code_of(const cholmod_sparse& a, Symmetry symmetry) {
  const bool is_positive = a.stype == 0 && has_positive_diagonal(a);
  switch (symmetry) {
    case Symmetry::symmetric:
      return is_positive ? CHOLMOD_MM_SYMMETRIC_POSDIAG : CHOLMOD_MM_SYMMETRIC;
    case Symmetry::hermitian:
      return is_positive ? CHOLMOD_MM_HERMITIAN_POSDIAG : CHOLMOD_MM_HERMITIAN;
    case Symmetry::skew_symmetric:
      return CHOLMOD_MM_SKEW_SYMMETRIC;
    default:
      return a.nrow == a.ncol ? CHOLMOD_MM_UNSYMMETRIC : CHOLMOD_MM_RECTANGULAR;
  }
}

/// The whole matrix, or for an stype of -1 its lower triangle.
SparseMatrix listed(const cholmod_sparse& a, const cholmod_sparse* explicit_zeros, int stype) {
  Triplets entries = triplets_like(a);
  const auto add = [&](const cholmod_sparse& matrix, bool as_zeros) {
    for_each_entry(matrix, [&](Index row, Index col, Complex value) {
      if (counts(stype, row, col)) entries.add(row, col, as_zeros ? 0 : value);
    });
  };
  add(a, false);
  if (explicit_zeros != nullptr) add(*explicit_zeros, true);
  return compress(std::move(entries));
}

std::string encode_pattern(const SparseMatrix& a, Symmetry symmetry) {
  std::string text = fmt::format("%%MatrixMarket matrix coordinate pattern {}\n{} {} {}\n",
                                 to_string(symmetry), a.rows, a.cols, a.entries());
  for (Index col = 0; col < a.cols; ++col) {
    for (Index k = a.starts[col]; k < a.starts[col + 1]; ++k) {
      text += fmt::format("{} {}\n", a.indices[k] + 1, col + 1);
    }
  }
  return text;
}

std::string comments_from(const char* path) {
  if (path == nullptr || *path == '\0') return "";
  const io::ReadOptions options;
  const io::Job job(path, "read", options);
  const std::string text = io::FileInput(path, job).read_all(job);
  std::string comments;
  for (std::string_view rest = text; !rest.empty();) {
    comments += fmt::format("%{}\n", io::take_line(rest));
  }
  return comments;
}

/// The comments go after the banner.
void put(FILE* file, std::string_view text, const char* comments_file) {
  required(file, "the file");
  const std::string comments = comments_from(comments_file);
  const std::size_t banner = text.find('\n') + 1;
  bool written = true;
  for (const std::string_view part :
       {text.substr(0, banner), std::string_view(comments), text.substr(banner)}) {
    written = written && fwrite(part.data(), 1, part.size(), file) == part.size();
  }
  if (!written || fflush(file) != 0) {
    reject("the file cannot be written: " + std::generic_category().message(errno));
  }
}

}  // namespace

int write_sparse(const Call& call, FILE* file, const cholmod_sparse* matrix,
                 const cholmod_sparse* explicit_zeros, const char* comments_file) {
  const cholmod_sparse& a = checked(call, matrix);
  if (explicit_zeros != nullptr && (explicit_zeros->nrow == 0 || explicit_zeros->ncol == 0)) {
    explicit_zeros = nullptr;
  }
  if (explicit_zeros != nullptr) {
    const cholmod_sparse& z = checked(call, explicit_zeros);
    require(z.nrow == a.nrow && z.ncol == a.ncol, "the matrix and its zeros differ in shape");
  }
  const Symmetry declared = a.xtype == CHOLMOD_COMPLEX ? Symmetry::hermitian : Symmetry::symmetric;
  const Symmetry symmetry = a.stype != 0 ? declared : symmetry_of(listed(a, explicit_zeros, 0));
  const SparseMatrix entries = listed(a, explicit_zeros, symmetry == Symmetry::general ? 0 : -1);
  const bool is_pattern = a.xtype == CHOLMOD_PATTERN && explicit_zeros == nullptr;
  const io::WriteOptions options;
  const io::Job job("the file", "write", options);
  put(file,
      is_pattern ? encode_pattern(entries, symmetry)
                 : io::write_matrix_market(entries, symmetry, "", job),
      comments_file);
  return code_of(a, symmetry);
}

int write_dense(const Call& call, FILE* file, const cholmod_dense* matrix,
                const char* comments_file) {
  const cholmod_dense& x = checked(call, matrix);
  DenseMatrix packed{rows_of(x), cols_of(x), x.xtype == CHOLMOD_COMPLEX};
  packed.values.resize(packed.rows * packed.cols * packed.width());
  copy_values(
      x,
      {.nrow = x.nrow, .ncol = x.ncol, .d = x.nrow, .x = packed.values.data(), .xtype = x.xtype});
  const io::WriteOptions options;
  put(file, io::write_matrix_market(packed, io::Job("the file", "write", options)), comments_file);
  return x.nrow == x.ncol ? CHOLMOD_MM_UNSYMMETRIC : CHOLMOD_MM_RECTANGULAR;
}

}  // namespace yoke::cholmod
