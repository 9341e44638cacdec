#include "reading.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <functional>
#include <limits>
#include <system_error>
#include <utility>

#include "conversions.hpp"
#include "core/numbers.hpp"
#include "io/detect.hpp"
#include "io/formats/entry_text.hpp"
#include "io/formats/matrix_market.hpp"
#include "io/formats/npy.hpp"
#include "io/formats/rutherford_boeing.hpp"
#include "io/gzip.hpp"
#include "io/interpret.hpp"
#include "io/symmetry.hpp"
#include "session.hpp"
#include "sparse/transpose/transpose.hpp"

namespace yoke::cholmod {
namespace {

using io::Symmetry;

/// The rest of a C stream.
class StreamInput final : public io::Input {
 public:
  StreamInput(FILE* file, const io::Job& job) : file_(&required(file, "the file")), job_(job) {
    struct stat status{};
    const off_t position = ftello(file);
    const bool is_known = position >= 0 && fstat(fileno(file), &status) == 0 &&
                          S_ISREG(status.st_mode) && status.st_size > position;
    set_extent(is_known ? Extent{static_cast<double>(status.st_size - position), true}
                        : Extent{std::numeric_limits<double>::infinity()});
  }

 private:
  std::size_t produce(std::span<char> buffer) override {
    const std::size_t count = fread(buffer.data(), 1, buffer.size(), file_);
    if (ferror(file_) != 0)
      job_.reject("cannot be read: " + std::generic_category().message(errno));
    return count;
  }

  FILE* file_;
  const io::Job& job_;
};

/// CHOLMOD's own format: Matrix Market without the banner. Its size line is "rows columns" for a
/// dense matrix, and otherwise "rows columns entries", perhaps with the stype as a fourth number.
struct BareHeader {
  std::vector<Index> sizes;
  std::size_t numbers_per_entry = 0;
  std::size_t length = 0;  ///< up to the end of the size line
  Index lines = 0;

  static std::optional<BareHeader> of(std::string_view opening) {
    BareHeader header;
    std::string_view rest = opening;
    std::vector<std::string_view> words;
    for (; !rest.empty() && header.sizes.empty(); ++header.lines) {
      io::split_fields(io::take_line(rest), '%', words);
      for (std::string_view word : words) {
        const bool is_negative = scan_sign(word);
        const std::optional<Index> size = io::parse_index(word);
        if (!size) return std::nullopt;
        header.sizes.push_back(is_negative ? -*size : *size);
      }
    }
    if (header.sizes.size() < 2 || header.sizes.size() > 4) return std::nullopt;
    header.length = opening.size() - rest.size();
    while (!rest.empty() && header.numbers_per_entry == 0) {
      io::split_fields(io::take_line(rest), '%', words);
      header.numbers_per_entry = words.size();
    }
    return header;
  }

  [[nodiscard]] bool is_dense() const { return sizes.size() == 2; }

  /// Keeps the original's line count, if that is two or more, so that line numbers in messages are
  /// right.
  [[nodiscard]] std::string with_banner() const {
    const std::size_t values = numbers_per_entry - (is_dense() ? 0 : 2);
    const char* const field = values == 2                  ? "complex"
                              : values == 0 && !is_dense() ? "pattern"
                                                           : "real";
    return fmt::format("%%MatrixMarket matrix {} {} general{}{} {} {}\n",
                       is_dense() ? "array" : "coordinate", field,
                       std::string(std::max<Index>(lines - 1, 1), '\n'), sizes[0], sizes[1],
                       is_dense() ? "" : std::to_string(sizes[2]));
  }
};

/// Without an stype, a square matrix that lists only one triangle is taken to be symmetric.
bool is_meant_symmetric(const BareHeader& header, const io::EntryList& list) {
  if (list.is_dense() || list.shape[0] != list.shape[1]) return false;
  if (header.sizes.size() == 4) return header.sizes[3] != 0;
  return std::ranges::equal(list.coordinates[0], list.coordinates[1], std::less_equal()) ||
         std::ranges::equal(list.coordinates[0], list.coordinates[1], std::greater_equal());
}

io::EntryFile read_bare(io::Input& input, const BareHeader& header, io::Job& job) {
  if (header.lines == 1) job.enter("counting its missing banner as line 1");
  const std::string text = input.read_all(job).replace(0, header.length, header.with_banner());
  io::MemoryInput bannered(text);
  io::EntryFile file = io::read_matrix_market(bannered, io::Purpose::matrix, job);
  if (is_meant_symmetric(header, file.list)) file.symmetry = Symmetry::hermitian;
  return file;
}

io::EntryFile read_uncompressed(io::Input& input, io::Job& job) {
  constexpr std::string_view utf8_mark = "\xef\xbb\xbf";
  if (input.peek(utf8_mark.size()).starts_with(utf8_mark)) input.skip(utf8_mark.size());
  const std::string_view opening = input.peek(1 << 16);
  if (opening.starts_with(io::npy_magic)) return io::read_npy(input, job);
  if (io::is_matrix_market(opening)) return io::read_matrix_market(input, io::Purpose::matrix, job);
  if (io::is_rutherford_boeing(opening)) return io::read_rutherford_boeing(input, {}, job);
  if (const auto header = BareHeader::of(opening)) return read_bare(input, *header, job);
  io::refuse_unsupported(opening, job);
  job.reject(1,
             "found no Matrix Market banner, Boeing header or line of sizes; unpack an archive "
             "first, and convert .npz or UTF-16");
}

io::EntryFile entries_of(FILE* file, io::Job& job) {
  StreamInput input(file, job);
  if (!input.peek(io::gzip_magic.size()).starts_with(io::gzip_magic)) {
    return read_uncompressed(input, job);
  }
  return read_uncompressed(*io::open_gzip(input, job), job);
}

SparseMatrix adjoint(const SparseMatrix& a, const io::Job& job) {
  job.require_memory(transpose::bytes_to_transpose(a), "its upper triangle");
  SparseMatrix result = transpose::transposed(a, job.threads());
  for (Index k = 0; a.is_complex && k < a.entries(); ++k) result.values[2 * k + 1] *= -1;
  return result;
}

Owned<cholmod_sparse> read_columns(const Call& call, FILE* file, bool prefer_upper) {
  const io::ReadOptions options;
  io::Job job("the file", "read", options);
  io::EntryFile listed = entries_of(file, job);
  if (listed.list.is_dense()) job.reject("it holds a dense matrix; use read_dense");
  io::SparseInput input = io::as_declared(std::move(listed), job);
  for (const std::string& warning : job.take_warnings()) call.warn(warning);

  SparseMatrix& a = input.matrix;
  if (input.symmetry == Symmetry::general || a.entries() == 0) return to_sparse(call, a, 0, true);
  if (input.symmetry != (a.is_complex ? Symmetry::hermitian : Symmetry::symmetric)) {
    return to_sparse(call, io::unfold(a, input.symmetry, job), 0, true);
  }
  if (input.is_pattern && !call.common.prefer_binary) io::fill_laplacian(a, job);
  if (prefer_upper) a = adjoint(a, job);
  return to_sparse(call, a, prefer_upper ? 1 : -1, true);
}

}  // namespace

Owned<cholmod_sparse> read_sparse(const Call& call, FILE* file) {
  if (gpu_wish(call.common) == GpuWish::yes) Session::of(call).start_gpu();
  return read_columns(call, file, call.common.prefer_upper != 0);
}

Owned<cholmod_triplet> read_triplet(const Call& call, FILE* file) {
  return sparse_to_triplet(call, read_columns(call, file, false).get());
}

Owned<cholmod_dense> read_dense(const Call& call, FILE* file) {
  const io::ReadOptions options;
  io::Job job("the file", "read", options);
  io::EntryFile listed = entries_of(file, job);
  if (!listed.list.is_dense()) job.reject("it holds a sparse matrix; use read_sparse");
  const DenseMatrix matrix = io::as_dense(std::move(listed), job);
  for (const std::string& warning : job.take_warnings()) call.warn(warning);
  auto x =
      zeros(call, matrix.rows, matrix.cols, matrix.is_complex ? CHOLMOD_COMPLEX : CHOLMOD_REAL);
  std::ranges::copy(matrix.values, static_cast<double*>(x->x));
  return x;
}

}  // namespace yoke::cholmod
