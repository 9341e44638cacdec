#include "reading.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <limits>
#include <system_error>
#include <utility>

#include "conversions.hpp"
#include "io/detect.hpp"
#include "io/formats/matrix_market.hpp"
#include "io/formats/matrix_market_header.hpp"
#include "io/formats/rutherford_boeing.hpp"
#include "io/interpret.hpp"
#include "io/symmetry.hpp"
#include "io/text_file.hpp"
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
    if (io::is_matrix_market(opening) || io::is_rutherford_boeing(opening)) return std::nullopt;
    BareHeader header;
    std::string_view rest = opening;
    for (; !rest.empty() && header.sizes.empty(); ++header.lines) {
      for (const std::string_view word : io::matrix_market::data_words(io::take_line(rest))) {
        const std::optional<Index> size = io::matrix_market::parse_whole(word);
        if (!size) return std::nullopt;
        header.sizes.push_back(*size);
      }
    }
    if (header.sizes.size() < 2 || header.sizes.size() > 4) return std::nullopt;
    header.length = opening.size() - rest.size();
    while (!rest.empty() && header.numbers_per_entry == 0) {
      header.numbers_per_entry = io::matrix_market::data_words(io::take_line(rest)).size();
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
bool is_meant_symmetric(const BareHeader& header, const SparseMatrix& a) {
  if (a.rows != a.cols) return false;
  if (header.sizes.size() == 4) return header.sizes[3] != 0;
  bool above = false;
  bool below = false;
  for (Index col = 0; col < a.cols; ++col) {
    if (a.column(col).empty()) continue;
    above = above || a.indices[a.column(col).begin] < col;
    below = below || a.indices[a.column(col).end - 1] > col;
  }
  return !(above && below);
}

io::Contents contents_of(FILE* file, io::Member member, io::Job& job) {
  constexpr std::size_t opening_bytes = 1 << 16;
  StreamInput input(file, job);
  if (input.peek(io::utf8_mark.size()).starts_with(io::utf8_mark)) input.skip(io::utf8_mark.size());
  const std::optional<BareHeader> header = BareHeader::of(input.peek(opening_bytes));
  if (!header) return io::read_contents(input, member, job);

  if (header->lines == 1) job.enter("counting its missing banner as line 1");
  const std::string text = input.read_all(job).replace(0, header->length, header->with_banner());
  io::MemoryInput bannered(text);
  io::Contents contents = io::read_matrix_market(bannered, job);
  const auto* const sparse = std::get_if<SparseMatrix>(&contents.matrix);
  if (sparse != nullptr && is_meant_symmetric(*header, *sparse)) {
    contents.symmetry = Symmetry::hermitian;
  }
  return contents;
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
  io::Contents contents = contents_of(file, io::Member::matrix, job);
  if (std::holds_alternative<DenseMatrix>(contents.matrix)) {
    job.reject("it holds a dense matrix; use read_dense");
  }
  io::SparseInput input = io::as_declared(std::move(contents), job);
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
  io::Contents contents = contents_of(file, io::Member::right_hand_side, job);
  if (std::holds_alternative<SparseMatrix>(contents.matrix)) {
    job.reject("it holds a sparse matrix; use read_sparse");
  }
  const DenseMatrix matrix = io::as_dense(std::move(contents), job);
  for (const std::string& warning : job.take_warnings()) call.warn(warning);
  auto x =
      zeros(call, matrix.rows, matrix.cols, matrix.is_complex ? CHOLMOD_COMPLEX : CHOLMOD_REAL);
  std::ranges::copy(matrix.values, static_cast<double*>(x->x));
  return x;
}

}  // namespace yoke::cholmod
