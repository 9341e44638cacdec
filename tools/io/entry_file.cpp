#include "io/entry_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/text.hpp"
#include "io/archives/deflate.hpp"
#include "io/archives/tar.hpp"
#include "io/archives/zip.hpp"
#include "io/detect.hpp"
#include "io/formats/matrix_market.hpp"
#include "io/formats/matrix_market_entries.hpp"
#include "io/formats/npy.hpp"
#include "io/formats/rutherford_boeing.hpp"
#include "io/text_file.hpp"
#include "io/write.hpp"
#include "yoke/error.hpp"

namespace yoke::io {
namespace {

using Kind = ValueType::Kind;

/// In lower case, before any ".gz".
std::string extension_of(std::string_view file_name) {
  const std::filesystem::path path = lower_case(file_name);
  return (path.extension() == ".gz" ? path.stem() : path).extension().string();
}

EntryFile read_text_entries(Input& input, const TnsHints& hints, Job& job) {
  if (input.peek(utf8_mark.size()).starts_with(utf8_mark)) input.skip(utf8_mark.size());
  const std::string_view opening = input.peek(opening_bytes).substr(0, opening_bytes);
  if (is_matrix_market(opening)) {
    refuse_hints(hints, job);
    return {.list = read_matrix_market_entries(input, job), .format = EntryFormat::matrix_market};
  }
  refuse_unsupported(opening, job);
  // The size line of a Matrix Market file would parse as a .tns entry.
  if (extension_of(job.name()) == ".mtx" || opening.starts_with('%')) {
    job.reject(1, "a banner is missing, such as %%MatrixMarket matrix coordinate real general");
  }
  const bool is_boeing = is_rutherford_boeing(opening);
  try {
    return {.list = read_tns(input, hints, job)};
  } catch (const InputError&) {
    // Checked last, since the comments of a .tns can look like a Boeing header.
    if (is_boeing) job.reject("Boeing files are not read here; use .tns, .mtx or .npz");
    throw;
  }
}

EntryFile read_unpacked(Input& input, const TnsHints& hints, Job& job) {
  if (input.peek(zip_magic.size()).starts_with(zip_magic)) {
    refuse_hints(hints, job);
    EntryFile file{.format = EntryFormat::npz};
    file.list = read_npz_entries(input, file.layout, job);
    return file;
  }
  if (input.peek(npy_magic.size()).starts_with(npy_magic)) {
    job.reject("this is a dense array; use .tns, .mtx or .npz");
  }
  if (is_tar(input)) job.reject("this is a tar archive; unpack it, and name the file");
  if (!has_utf16_mark(input.peek(2))) return read_text_entries(input, hints, job);

  std::string text = input.read_all(job);
  job.require_memory(real_product(text.size(), 1.5), "its text");
  text = utf16_to_utf8(text, job.name());
  MemoryInput converted(text);
  return read_text_entries(converted, hints, job);
}

}  // namespace

void refuse_hints(const TnsHints& hints, const Job& job) {
  if (hints.bases.empty() && hints.shape.empty()) return;
  job.reject("--base and --shape are for a .tns, and this input states its own");
}

EntryFile read_entries(Input& input, const TnsHints& hints, Job& job) {
  if (!input.peek(gzip_magic.size()).starts_with(gzip_magic)) {
    return read_unpacked(input, hints, job);
  }
  return read_unpacked(*open_gzip(input, job), hints, job);
}

std::optional<EntryFormat> entry_format(std::string_view file_name) {
  const std::string extension = extension_of(file_name);
  if (extension == ".tns") return EntryFormat::tns;
  if (extension == ".mtx") return EntryFormat::matrix_market;
  if (extension == ".npy" || sparse_format(file_name).kind == FileFormat::Kind::rutherford_boeing) {
    throw InputError(fmt::format("cannot write {}: use .tns, .mtx or .npz", file_name));
  }
  if (extension == ".npz") return EntryFormat::npz;
  return std::nullopt;
}

void adapt_to(EntryFormat format, EntryList& list, Job& job) {
  if (format == EntryFormat::matrix_market) {
    if (list.order() != 2) {
      job.reject(fmt::format("Matrix Market is for order 2, not {}; use .tns", list.order()));
    }
    if (std::ranges::max(list.shape) > max_count) {
      job.reject("Matrix Market is for up to 10^15 rows and columns; use .tns");
    }
  } else if (list.type.kind == Kind::pattern) {
    job.warn("this format needs values, so each entry of the pattern was given a 1");
    job.require_memory(static_cast<double>(list.entries()), "its values");
    list.type = {Kind::integer, 1};
    list.values.assign(list.entries(), 1);
  } else if (format == EntryFormat::tns && list.type.kind == Kind::complex) {
    job.reject("a .tns cannot hold complex values; use .mtx or .npz");
  }
}

std::string encode_entries(const EntryFile& file, Job& job) {
  std::string bytes = file.format == EntryFormat::tns ? write_tns(file.list, job)
                      : file.format == EntryFormat::npz
                          ? write_npz_entries(file.list, file.layout, job)
                          : write_matrix_market_entries(file.list, job);
  if (lower_case(job.name()).ends_with(".gz")) return gzip(bytes, job);
  return bytes;
}

}  // namespace yoke::io
