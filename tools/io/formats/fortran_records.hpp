#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "io/formats/fortran_format.hpp"
#include "io/line_reader.hpp"

namespace yoke::io {

/// A list of numbers that starts on a line of its own, and fills each line but its last.
struct FortranList {
  std::string_view name;  ///< in the plural, for messages
  FortranFormat format;
  Index count = 0;
};

/// Reads integers from 1 to `most`, and returns them 0-based. With `ascending`, none may be below
/// the one before. Throws InputError, with the line. The caller has budgeted the memory.
std::vector<Index> read_positions(LineReader& lines, const FortranList& list, Index most,
                                  bool ascending, const Job& job);

/// Likewise for finite numbers. `scaling` says whether the format's decimals and scale apply to a
/// field that is in doubt; without it, such a field is refused.
std::vector<double> read_reals(LineReader& lines, const FortranList& list,
                               std::optional<bool> scaling, const Job& job);

}  // namespace yoke::io
