#pragma once

// Reading through compression (gzip, xz, zstd, bzip2) and archives (zip, tar), which are known by
// their contents and may hold one another.

#include <memory>
#include <string>
#include <vector>

#include "io/input.hpp"

namespace yoke::io {

/// Steps through the files that an input holds; a plain input holds itself. Hidden files, such as
/// those that macOS adds to an archive, are passed over.
///
/// Throws InputError for damaged data, and past the limits on nesting and expansion. A checksum is
/// known to be right only once `next` has returned null.
class Unpacker {
 public:
  Unpacker(Input& packed, const Job& job);
  ~Unpacker();
  Unpacker(const Unpacker&) = delete;
  Unpacker& operator=(const Unpacker&) = delete;

  /// The next file, which lasts until the next call, or null at the end.
  Input* next();

  /// That file's path in the innermost archive; empty if there is no archive.
  [[nodiscard]] std::string path() const;

  /// Throws InputError for an archive in which the current file is a second, after `first`.
  [[noreturn]] void reject_second_file(std::string_view first) const;

 private:
  class Layer;

  bool advance();
  void count_unpacked(std::size_t bytes);

  Input& packed_;
  const Job& job_;
  double max_unpacked_;
  double unpacked_ = 0;
  bool started_ = false;
  std::vector<std::unique_ptr<Layer>> layers_;  ///< from the outermost
};

/// The one file that `packed` holds. Reading it to its end checks that it is intact and the only
/// one. Both throw InputError.
std::unique_ptr<Input> open_unpacked(Input& packed, const Job& job);

/// The same for the file or pipe at `path`.
std::unique_ptr<Input> open_unpacked(const std::string& path, const Job& job);

}  // namespace yoke::io
