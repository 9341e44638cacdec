#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <complex>
#include <string>
#include <vector>

#include "gallery/named_input.hpp"
#include "io/pack.hpp"
#include "support/files.hpp"
#include "yoke/error.hpp"

namespace yoke::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A small matrix, written out row by row.
using Rows = std::vector<std::vector<std::complex<double>>>;

inline Rows rows_of(const SparseMatrix& a) {
  Rows rows(a.rows, Rows::value_type(a.cols));
  for (Index k = 0; k < a.entries(); ++k) rows[a.indices[k]][a.column_of(k)] = a.value(k);
  return rows;
}

/// A Matrix Market file, with `kind` such as "real general".
inline std::string coordinate(std::string_view kind, std::string_view body) {
  return fmt::format("%%MatrixMarket matrix coordinate {}\n{}", kind, body);
}

inline std::string packed(std::string_view bytes,
                          io::Compression compression = io::Compression::gzip) {
  const io::WriteOptions options;
  return io::compressed(bytes, compression, io::Job("test", "write", options));
}

inline io::DenseInput read_dense_file(const std::string& name, const io::ReadOptions& options,
                                      const io::EntryHints& hints) {
  return io::read_dense(name, options, hints);
}

/// Reads bytes through a file whose name says nothing of its format.
class MatrixFiles : public testing::Test {
 public:
  std::string save(std::string_view bytes) {
    // Some file systems flush a file that is overwritten, which would slow the property tests.
    std::filesystem::remove(folder_.path() / "input");
    return folder_.write("input", bytes);
  }

  io::SparseInput sparse(std::string_view bytes) {
    return io::read_sparse(save(bytes), options, hints);
  }
  io::SparseInput hermitian(std::string_view bytes) {
    return io::read_hermitian(save(bytes), options, hints);
  }
  io::DenseInput dense(std::string_view bytes) {
    return io::read_dense(save(bytes), options, hints);
  }
  Rows whole(std::string_view bytes) {
    return rows_of(io::read_general(save(bytes), options, hints).matrix);
  }

  /// The message with which `read` refuses the bytes.
  template <class Failure = InputError, class Read = decltype(&io::read_sparse)>
  std::string refusal(std::string_view bytes, Read read = io::read_sparse) {
    try {
      read(save(bytes), options, hints);
    } catch (const Failure& error) {
      return error.what();
    }
    return "(accepted)";
  }

  io::ReadOptions options;
  io::EntryHints hints;

 private:
  ScratchFolder folder_;
};

}  // namespace yoke::test
