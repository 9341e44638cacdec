#pragma once

// From a file to a list of entries, and back; docs/formats.md describes the formats. These
// functions throw InputError, MemoryError and Cancelled.

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "io/contents.hpp"
#include "io/input.hpp"

namespace yoke::io {

/// Reads a text, already decoded, that has no banner or header to tell its format.
using PlainTextReader = std::function<EntryFile(Input& text)>;

/// Unpacks `input`, and tells its format from its first bytes. Of a SuiteSparse Collection archive
/// it reads NAME/NAME, or as a right-hand side NAME/NAME_b. A plain text is read as a .tns, unless
/// there is a `read_plain` and the file is not named so.
EntryFile read_entries(Input& input, const EntryHints& hints, Job& job,
                       const PlainTextReader& read_plain = {});

/// Throws `InputError` if hints on a .tns are given for an input that states its base and shape.
void refuse_tns_hints(const EntryHints& hints, const Job& job);

/// The format that a file's name asks for, if any.
std::optional<EntryFormat> entry_format(std::string_view file_name);

/// Rejects what `format` cannot hold.
void adapt_to(EntryFormat format, EntryList& list, const Job& job);

/// The bytes of a file whose list has all its entries, and was adapted.
std::string encode_entries(const EntryFile& file, const Job& job);

}  // namespace yoke::io
