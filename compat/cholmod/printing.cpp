#include "printing.hpp"

#include <fmt/format.h>

#include <array>

#include "arithmetic.hpp"
#include "checks.hpp"
#include "core/version.hpp"
#include "factor.hpp"

namespace yoke::cholmod {
namespace {

void print_summary(const Call& call, std::string_view kind, const char* name,
                   std::string_view text) {
  if (call.common.print < 3) return;
  const std::string label = name == nullptr ? "" : fmt::format("{}: ", name);
  fputs(fmt::format("CHOLMOD {:9}{} {}  OK\n", kind, label, text).c_str(), stdout);
}

/// `list` calls its argument with each entry's row, column and value.
template <class List>
void print_entries(const Call& call, int xtype, List list) {
  constexpr Index first_few = 16;
  if (call.common.print < 4) return;
  const bool all = call.common.print > 4;
  Index count = 0;
  list([&](Index row, Index col, Complex value) {
    if (++count > first_few && !all) return;
    std::string line = fmt::format("  ({}, {})", row, col);
    if (xtype != CHOLMOD_PATTERN) line += fmt::format(" {}", value.real());
    if (xtype == CHOLMOD_COMPLEX) line += fmt::format("{:+}i", value.imag());
    puts(line.c_str());
  });
  if (count > first_few && !all) puts("  ...");
}

std::string shape_of(const auto& a, Index entries) {
  return fmt::format("{}-by-{}, nz {}, {}.", a.nrow, a.ncol, entries,
                     a.stype == 0  ? "up/lo"
                     : a.stype > 0 ? "upper"
                                   : "lower");
}

}  // namespace

void print_common(const Call& call, const char* name) {
  constexpr std::array statuses{"GPU problem",           "invalid input", "too large",
                                "out of memory",         "not installed", "OK",
                                "not positive definite", "small pivot"};
  const cholmod_common& common = call.common;
  check_common(call, common.status);
  print_summary(call, "common:", name,
                fmt::format("yoke {}, status: {}, {}-bit indices, useGPU {}, latest analysis: nz "
                            "{:.0f}, flops {:.3g}.",
                            version(), statuses[common.status - CHOLMOD_GPU_PROBLEM],
                            8 * index_bytes(common.itype), common.useGPU, common.lnz, common.fl));
}

void print_sparse(const Call& call, const cholmod_sparse* matrix, const char* name) {
  check_sparse(call, matrix);
  print_summary(call, "sparse:", name, shape_of(*matrix, nnz(call, matrix)));
  print_entries(call, matrix->xtype, [&](auto print) { for_each_stored(*matrix, print); });
}

void print_dense(const Call& call, const cholmod_dense* matrix, const char* name) {
  check_dense(call, matrix);
  print_summary(call, "dense:", name, fmt::format("{}-by-{}, ", matrix->nrow, matrix->ncol));
  print_entries(call, matrix->xtype, [&](auto print) { for_each_entry(*matrix, print); });
}

void print_triplet(const Call& call, const cholmod_triplet* matrix, const char* name) {
  check_triplet(call, matrix);
  print_summary(call, "triplet:", name, shape_of(*matrix, static_cast<Index>(matrix->nnz)));
  print_entries(call, matrix->xtype, [&](auto print) { for_each_entry(*matrix, print); });
}

void print_factor(const Call& call, cholmod_factor* factor, const char* name) {
  check_factor(call, factor);
  const cholmod_factor& l = *factor;
  print_summary(
      call, "factor:", name,
      fmt::format("{0}-by-{0}  {1}, {2}.  nz {3}", l.n, l.is_super ? "supernodal" : "simplicial",
                  l.is_ll ? "LL'" : "LDL'", state_of(l).entries));
  if (l.xtype == CHOLMOD_PATTERN) return;
  print_entries(call, l.xtype, [&](auto print) { for_each_stored(*columns_of(call, l), print); });
}

}  // namespace yoke::cholmod
