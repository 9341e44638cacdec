#pragma once

// Files of sparse tensors, entry by entry: nothing is sorted, summed or rounded. docs/transpose.md
// describes the formats. These functions throw InputError, MemoryError and Cancelled.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/formats/npz_entries.hpp"
#include "io/formats/tns.hpp"

namespace yoke::io {

enum class EntryFormat : std::uint8_t { tns, matrix_market, npz };

struct EntryFile {
  EntryList list;
  EntryFormat format = EntryFormat::tns;
  NpzLayout layout;

  /// Whether the list of this matrix must be sorted by columns to be written.
  [[nodiscard]] bool is_by_columns() const {
    return format == EntryFormat::npz && layout.format == "csc";
  }
};

/// Detects the format from the first bytes, and unwraps gzip and UTF-16.
EntryFile read_entries(Input& input, const TnsHints& hints, Job& job);

/// Throws `InputError` if hints are given for an input that states its own base and shape.
void refuse_hints(const TnsHints& hints, const Job& job);

/// The format that a file's name asks for, if any. Refuses one that cannot be written.
std::optional<EntryFormat> entry_format(std::string_view file_name);

/// Rejects what `format` cannot hold. A pattern gets values of 1 if the format needs values.
void adapt_to(EntryFormat format, EntryList& list, Job& job);

/// The bytes of a file whose list was adapted; gzipped if the job's name ends in ".gz".
std::string encode_entries(const EntryFile& file, Job& job);

}  // namespace yoke::io
