#include "io/formats/npz.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "io/archives/zip.hpp"
#include "io/formats/npy.hpp"
#include "sparse/transpose/transpose.hpp"

namespace yoke::io {
namespace {

/// The member data.npy.
struct Data {
  std::vector<double> values;
  std::vector<Index> shape;
  bool is_complex = false;
  bool is_single_precision = false;
  bool is_fortran_order = false;

  /// For an array of as many dimensions as there are subscripts.
  template <std::size_t dimensions>
  [[nodiscard]] std::complex<double> at(const Index (&subscripts)[dimensions]) const {
    Index item = 0;
    for (std::size_t k = 0; k < dimensions; ++k) {
      const std::size_t axis = is_fortran_order ? dimensions - 1 - k : k;
      item = item * shape[axis] + subscripts[axis];
    }
    return value_at(values, is_complex, item);
  }
};

class NpzReader {
 public:
  NpzReader(std::string_view bytes, const Job& job) : archive_(bytes, job), job_(job) {}

  Contents read() {
    if (!archive_.contains("format.npy")) {
      job_.reject("this zip archive is not from scipy.sparse.save_npz; for a dense array use .npy");
    }
    const std::string format =
        NpyArray(*archive_.open("format.npy"), "format.npy", job_).read_text();
    read_shape();
    return {.matrix = read_matrix(format),
            .is_single_precision = data_.is_single_precision,
            .first_index = 0};
  }

 private:
  SparseMatrix read_matrix(const std::string& format) {
    if (format == "csc") return read_compressed(rows_, cols_);
    if (format == "csr") {
      const SparseMatrix by_rows = read_compressed(cols_, rows_);
      job_.require_memory(transpose::bytes_to_transpose(by_rows), "its columns");
      return transpose::transposed(by_rows, job_.threads());
    }
    if (format == "coo") return compress(read_coordinates(), job_.threads());
    if (format == "bsr") return compress(read_blocks(), job_.threads());
    if (format == "dia") return compress(read_diagonals(), job_.threads());
    job_.reject(fmt::format("the format {} is not csr, csc, coo, bsr or dia", quote(format)));
  }

  /// `count` integers, all within `allowed`.
  std::vector<Index> read_integers(const std::string& name, Index count, Range allowed) const {
    const std::unique_ptr<Input> input = archive_.open(name);
    NpyArray array(*input, name, job_);
    if (array.shape() != std::vector{count}) {
      array.reject(fmt::format("should be a list of {} integers", count));
    }
    std::vector<Index> integers = array.read_integers();
    const auto bad = std::ranges::find_if(
        integers, [&](Index k) { return k < allowed.begin || k >= allowed.end; });
    if (bad != integers.end()) {
      array.reject(fmt::format("holds {} as item {}, which is not in the range from {} to {}", *bad,
                               bad - integers.begin(), allowed.begin, allowed.end - 1));
    }
    return integers;
  }

  void read_shape() {
    const std::vector<Index> shape = read_integers("shape.npy", 2, {0, max_count + 1});
    rows_ = shape[0];
    cols_ = shape[1];
  }

  /// Returns the length of the first dimension.
  Index read_data(std::size_t dimensions) {
    const std::unique_ptr<Input> input = archive_.open("data.npy");
    NpyArray array(*input, "data.npy", job_);
    if (array.shape().size() != dimensions) array.reject("has the wrong number of dimensions");
    data_ = {array.read_values(), array.shape(), array.is_complex(), array.is_single_precision(),
             array.is_fortran_order()};
    require_room_for_sparse(job_, rows_, cols_, data_entries(), data_.is_complex);
    return data_.shape[0];
  }

  [[nodiscard]] double data_entries() const {
    return real_product(data_.values.size(), data_.is_complex ? 0.5 : 1);
  }

  /// SciPy allows unused items after those that the pointers reach.
  [[nodiscard]] std::vector<Index> read_pointers(Index lines, Index items) const {
    std::vector<Index> starts = read_integers("indptr.npy", lines + 1, {0, items + 1});
    if (starts.front() != 0 || !std::ranges::is_sorted(starts)) {
      job_.reject("indptr.npy does not rise from 0");
    }
    return starts;
  }

  SparseMatrix read_compressed(Index rows, Index cols) {
    const Index items = read_data(1);
    SparseMatrix matrix{rows,
                        cols,
                        data_.is_complex,
                        read_pointers(cols, items),
                        read_integers("indices.npy", items, {0, rows}),
                        std::move(data_.values)};
    matrix.indices.resize(matrix.starts.back());
    matrix.values.resize(matrix.entries() * matrix.width());
    sort_and_sum(matrix, job_.threads());
    return matrix;
  }

  Triplets read_coordinates() {
    const Index items = read_data(1);
    return {rows_,
            cols_,
            data_.is_complex,
            read_integers("row.npy", items, {0, rows_}),
            read_integers("col.npy", items, {0, cols_}),
            std::move(data_.values)};
  }

  /// Rows of dense blocks, compressed as csr is.
  Triplets read_blocks() {
    const Index blocks = read_data(3);
    const Index height = data_.shape[1];
    const Index width = data_.shape[2];
    if (height == 0 || width == 0 || rows_ % height != 0 || cols_ % width != 0) {
      job_.reject(fmt::format("blocks of {} x {} do not tile the matrix", height, width));
    }
    const std::vector<Index> starts = read_pointers(rows_ / height, blocks);
    const std::vector<Index> block_cols = read_integers("indices.npy", blocks, {0, cols_ / width});

    Triplets triplets = reserve_triplets(job_, rows_, cols_, data_entries(), data_.is_complex);
    for (Index row = 0; row < rows_; ++row) {
      for (Index block = starts[row / height]; block < starts[row / height + 1]; ++block) {
        for (Index k = 0; k < width; ++k) {
          triplets.add(row, block_cols[block] * width + k, data_.at({block, row % height, k}));
        }
      }
    }
    return triplets;
  }

  /// data[k, j] is the entry at (j - offsets[k], j). Its zeros are padding, not entries.
  Triplets read_diagonals() {
    const Index diagonals = read_data(2);
    const std::vector<Index> offsets =
        read_integers("offsets.npy", diagonals, {-max_count, max_count + 1});

    Triplets triplets = reserve_triplets(job_, rows_, cols_, data_entries(), data_.is_complex);
    for (Index col = 0; col < std::min(cols_, data_.shape[1]); ++col) {
      for (Index k = 0; k < diagonals; ++k) {
        const Index row = col - offsets[k];
        const std::complex<double> value = data_.at({k, col});
        if (row >= 0 && row < rows_ && value != 0.0) triplets.add(row, col, value);
      }
    }
    return triplets;
  }

  ZipReader archive_;
  const Job& job_;
  Index rows_ = 0;
  Index cols_ = 0;
  Data data_;
};

}  // namespace

Contents read_npz(Input& input, const Job& job) {
  // A zip archive's directory is at its end.
  const std::string bytes = input.read_all(job);
  return NpzReader(bytes, job).read();
}

std::string write_npz(const SparseMatrix& matrix, const Job& job) {
  ZipWriter archive(job);
  archive.add("format.npy", write_npy("csc", job));
  archive.add("shape.npy", write_npy(std::array{matrix.rows, matrix.cols}, job));
  archive.add("indptr.npy", write_npy(matrix.starts, job));
  archive.add("indices.npy", write_npy(matrix.indices, job));
  archive.add("data.npy", write_npy(matrix.values, matrix.is_complex, {matrix.entries()}, job));
  return std::move(archive).finish();
}

}  // namespace yoke::io
