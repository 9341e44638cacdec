#include "io/entry_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/text.hpp"
#include "io/detect.hpp"
#include "io/file_name.hpp"
#include "io/formats/matrix_market.hpp"
#include "io/formats/npy.hpp"
#include "io/formats/npz.hpp"
#include "io/formats/rutherford_boeing.hpp"
#include "io/formats/tns.hpp"
#include "io/text_file.hpp"
#include "io/unpack.hpp"

namespace yoke::io {
namespace {

/// Whether a file of an archive only accompanies the one that is wanted. The Collection keeps a
/// matrix's notes, coordinates and right-hand side beside it, as NAME/NAME.txt and NAME/NAME_*.
bool is_companion(const std::filesystem::path& path, Purpose purpose) {
  const std::string folder = path.parent_path().filename().string();
  const std::string stem = path.stem().string();
  if (lower_case(stem) == "readme") return true;
  if (folder.empty() || (stem != folder && !stem.starts_with(folder + '_'))) return false;
  return stem != (purpose == Purpose::right_hand_side ? folder + "_b" : folder) ||
         path.extension() == ".txt";
}

class EntryFileReader {
 public:
  EntryFileReader(Input& input, const EntryHints& hints, Job& job,
                  const PlainTextReader& read_plain)
      : files_(input, job), hints_(hints), job_(job), read_plain_(read_plain) {}

  EntryFile read() {
    Input* const bytes = next_wanted();
    if (bytes == nullptr) {
      job_.reject(
          fmt::format("the archive is empty, or is laid out as in the SuiteSparse "
                      "Collection but has no NAME/NAME{}.mtx; unpack it, and name the file",
                      hints_.purpose == Purpose::right_hand_side ? "_b" : ""));
    }
    const std::string path = files_.path();
    if (is_npz_member(path)) {
      refuse_tns_hints(hints_, job_);
      return read_npz(*bytes, files_, job_);
    }
    name_ = path.empty() ? job_.name() : path;
    if (!path.empty()) job_.enter(path);
    EntryFile file = read_file(*bytes);
    if (next_wanted() != nullptr) files_.reject_second_file(path);
    if (!path.empty()) file.is_rewritable = false;
    return file;
  }

 private:
  Input* next_wanted() {
    Input* file = files_.next();
    while (file != nullptr && is_companion(files_.path(), hints_.purpose)) file = files_.next();
    return file;
  }

  EntryFile read_file(Input& bytes) const {
    if (bytes.peek(npy_magic.size()).starts_with(npy_magic)) {
      refuse_tns_hints(hints_, job_);
      return read_npy(bytes, job_);
    }
    const std::unique_ptr<Input> text = open_ascii_text(bytes, job_);
    const std::string_view opening = text->peek(opening_bytes).substr(0, opening_bytes);
    const bool has_banner = is_matrix_market(opening);
    if (!has_banner && !is_rutherford_boeing(opening)) return read_plain_text(*text, opening);
    refuse_tns_hints(hints_, job_);
    return has_banner ? read_matrix_market(*text, hints_.purpose, job_)
                      : read_rutherford_boeing(*text, hints_, job_);
  }

  EntryFile read_plain_text(Input& text, std::string_view opening) const {
    if (opening.empty() && hints_.shape.empty()) job_.reject(1, "the file is empty");
    refuse_unsupported(opening, job_);
    const std::string extension = format_extension(name_);
    const bool lacks_banner = extension == ".mtx" || (opening.starts_with('%') && !read_plain_);
    if (lacks_banner && !hints_.has_size_line) {
      job_.reject(
          1, fmt::format("a banner is missing, such as %%MatrixMarket matrix coordinate "
                         "real general{}",
                         read_plain_ ? "" : "; to read it without, say --size-line yes or no"));
    }
    if (read_plain_ && extension != ".tns") return read_plain_(text);
    return read_tns(text, hints_, job_);
  }

  Unpacker files_;
  const EntryHints& hints_;
  Job& job_;
  const PlainTextReader& read_plain_;
  std::string name_;  ///< of the file, or of the member
};

}  // namespace

EntryFile read_entries(Input& input, const EntryHints& hints, Job& job,
                       const PlainTextReader& read_plain) {
  return EntryFileReader(input, hints, job, read_plain).read();
}

void refuse_tns_hints(const EntryHints& hints, const Job& job) {
  if (hints.bases.empty() && hints.shape.empty() && !hints.has_size_line) return;
  job.reject("--base, --shape and --size-line are for a .tns, and this input states its own");
}

std::optional<EntryFormat> entry_format(std::string_view file_name) {
  const std::string extension = format_extension(file_name);
  if (extension == ".tns") return EntryFormat::tns;
  if (extension == ".mtx") return EntryFormat::matrix_market;
  if (extension == ".npz") return EntryFormat::npz;
  return std::nullopt;
}

void adapt_to(EntryFormat format, EntryList& list, const Job& job) {
  if (format == EntryFormat::matrix_market) {
    if (list.order() != 2) {
      job.reject(fmt::format("Matrix Market is for order 2, not {}; use .tns", list.order()));
    }
    if (std::ranges::max(list.shape) > max_count) {
      job.reject("Matrix Market is for up to 10^15 rows and columns; use .tns");
    }
  } else if (list.type.is_pattern()) {
    job.reject("this format needs values, and the input has none; use .mtx, or say --pattern ones");
  } else if (format == EntryFormat::tns && list.type.is_complex()) {
    job.reject("a .tns cannot hold complex values; use .mtx or .npz");
  }
}

std::string encode_entries(const EntryFile& file, const Job& job) {
  if (file.format == EntryFormat::tns) return write_tns(file.list, job);
  if (file.format == EntryFormat::npz) return write_npz(file.list, file.layout, job);
  return write_matrix_market(file.list, job);
}

}  // namespace yoke::io
