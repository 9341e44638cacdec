#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string_view>

namespace yoke::hpl {

inline constexpr std::size_t dat_title_lines = 2;
inline constexpr std::size_t dat_lines = 31;
inline constexpr int max_list_length = 20;

/// Output devices are Fortran unit numbers. Any other than these two means a file.
inline constexpr int stdout_unit = 6;
inline constexpr int stderr_unit = 7;

/// What one line of an HPL.dat holds. The range applies to integers.
struct Field {
  std::string_view label;  ///< the word that by custom follows the values
  std::string_view meaning;
  int min = std::numeric_limits<int>::min();
  int max = std::numeric_limits<int>::max();
  std::optional<int> fallback;  ///< netlib's substitute for a value out of range, if it has one
};

/// In the file's order, but for the count that comes before each list.
namespace field {

inline constexpr Field output_file{"output", "the name of the output file"};
inline constexpr Field output{"device", "the output device: 6 stdout, 7 stderr, 8 the file"};
inline constexpr Field sizes{"Ns", "the problem sizes", 0};
inline constexpr Field block_sizes{"NBs", "the block sizes", 1};
inline constexpr Field mapping{"PMAP", "the process mapping: 0 row-major, 1 column-major", 0, 1, 0};
inline constexpr Field grid_rows{"Ps", "the process rows of each grid", 1};
inline constexpr Field grid_columns{"Qs", "the process columns of each grid", 1};
inline constexpr Field threshold{"threshold", "the limit on the scaled residual, usually 16.0"};
inline constexpr Field leaf_variants{"PFACTs", "the panel variants: 0 left, 1 Crout, 2 right", 0, 2,
                                     2};
inline constexpr Field leaf_widths{"NBMINs", "the widths at which recursion stops", 1};
inline constexpr Field panel_splits{"NDIVs", "the parts that a panel is split into", 2};
inline constexpr Field recursive_variants{
    "RFACTs", "the recursive variants: 0 left, 1 Crout, 2 right", 0, 2, 2};
inline constexpr Field broadcasts{"BCASTs", "the broadcast patterns", 0, 5, 1};
inline constexpr Field lookahead_depths{"DEPTHs", "the look-ahead depths", 0};
inline constexpr Field swap{"SWAP", "the row exchange: 0 binary, 1 long, 2 mixed", 0, 2, 1};
inline constexpr Field swap_threshold{
    .label = "swapping", .meaning = "the threshold of the mixed exchange", .min = 0, .fallback = 0};
inline constexpr Field l1_storage{"L1", "the storage of L1: 0 transposed, 1 not", 0, 1, 0};
inline constexpr Field u_storage{"U", "the storage of U: 0 transposed, 1 not", 0, 1, 0};
inline constexpr Field equilibration{"Equilibration", "whether to balance swaps: 0 no, 1 yes", 0, 1,
                                     1};
inline constexpr Field alignment{
    .label = "alignment", .meaning = "the memory alignment in doubles", .min = 1, .fallback = 4};

}  // namespace field
}  // namespace yoke::hpl
