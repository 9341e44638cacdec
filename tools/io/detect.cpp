#include "io/detect.hpp"

#include <fmt/format.h>

#include <array>
#include <filesystem>

#include "core/text.hpp"
#include "io/archives/deflate.hpp"
#include "io/archives/tar.hpp"
#include "io/archives/zip.hpp"
#include "io/formats/matrix_market.hpp"
#include "io/formats/npy.hpp"
#include "io/formats/npz.hpp"
#include "io/formats/rutherford_boeing.hpp"
#include "io/line_reader.hpp"
#include "io/text_file.hpp"

namespace yoke::io {
namespace {

/// An unsupported format that users may mistake for a supported one.
struct UnsupportedFormat {
  std::string_view start;
  std::string_view advice;
};

constexpr auto lookalikes = std::to_array<UnsupportedFormat>({
    {"version https://git-lfs", "this is a Git LFS pointer, not the data; run `git lfs pull`"},
    {"<", "this is a web page or XML, not a matrix; its download may have failed"},
    {"MATLAB", "this is a MATLAB file; use the Matrix Market form of the matrix"},
    {"BZh", "this is compressed with bzip2; unpack it first"},
    {"\3757zXZ", "this is compressed with xz; unpack it first"},
    {"\x28\xb5\x2f\xfd", "this is compressed with zstd; unpack it first"},
});

[[noreturn]] void reject_unknown(std::string_view opening, const Job& job) {
  if (opening.empty()) job.reject(1, "the file is empty");
  refuse_unsupported(opening, job);
  job.reject(1, fmt::format("found {} in place of a banner such as %%MatrixMarket matrix "
                            "coordinate real general; nor is this Harwell-Boeing, "
                            "Rutherford-Boeing, .npy or .npz",
                            quote(take_line(opening))));
}

bool is_wanted(const std::filesystem::path& path, Member member) {
  const std::string name = path.parent_path().filename().string();
  const std::string ending = lower_case(path.extension().string());
  return path.stem() == (member == Member::matrix ? name : name + "_b") &&
         (ending == ".mtx" || ending == ".rb");
}

class Unwrapper {
 public:
  Unwrapper(Member member, Job& job) : member_(member), job_(job) {}

  Contents read(Input& input) {
    // Limits nesting, since a gzip file can be crafted to contain itself.
    constexpr int max_layers = 5;
    if (++layers_ > max_layers) job_.reject("it has too many layers of compression");

    const std::string_view opening = input.peek(opening_bytes).substr(0, opening_bytes);
    if (opening.starts_with(gzip_magic)) return read(*open_gzip(input, job_));
    if (opening.starts_with(npy_magic)) return read_npy(input, job_);
    if (opening.starts_with(zip_magic)) return read_npz(input, job_);
    if (has_utf16_mark(opening)) return read_utf16(input);
    if (is_tar(input)) return read_archive(input);
    return read_text(input);
  }

 private:
  Contents read_text(Input& input) {
    if (input.peek(utf8_mark.size()).starts_with(utf8_mark)) input.skip(utf8_mark.size());
    const std::string_view opening = input.peek(opening_bytes).substr(0, opening_bytes);
    if (is_matrix_market(opening)) return read_matrix_market(input, job_);
    if (is_rutherford_boeing(opening)) return read_rutherford_boeing(input, job_);
    reject_unknown(opening, job_);
  }

  Contents read_utf16(Input& input) {
    std::string text = input.read_all(job_);
    job_.require_memory(real_product(text.size(), 1.5), "its text");
    text = utf16_to_utf8(text, job_.name());
    MemoryInput converted(text);
    return read_text(converted);
  }

  Contents read_archive(Input& input) {
    TarReader archive(input, job_);
    while (const std::optional<std::string> path = archive.next()) {
      if (!is_wanted(*path, member_)) continue;
      job_.enter(*path);
      Contents contents = read(archive.contents());
      input.drain();
      return contents;
    }
    job_.reject(
        fmt::format("the archive has no NAME/{0}.mtx or NAME/{0}.rb, as those of the "
                    "SuiteSparse Collection do; unpack it, and name the file",
                    member_ == Member::matrix ? "NAME" : "NAME_b"));
  }

  Member member_;
  Job& job_;
  int layers_ = 0;
};

}  // namespace

void refuse_unsupported(std::string_view opening, const Job& job) {
  for (const UnsupportedFormat& lookalike : lookalikes) {
    if (opening.starts_with(lookalike.start)) job.reject(1, lookalike.advice);
  }
}

Contents read_contents(Input& input, Member member, Job& job) {
  return Unwrapper(member, job).read(input);
}

}  // namespace yoke::io
