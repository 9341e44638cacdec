#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "io/options.hpp"

namespace yoke::io {

/// A destination that the user named: checked before the work starts, and written after it.
///
/// A regular file appears whole or not at all, and keeps its permissions if it existed. Symbolic
/// links are followed, even dangling ones, and stay links. Pipes, devices and the process's own
/// descriptors (/dev/stdout, wherever it leads) are written in place.
class OutputFile {
 public:
  /// Throws InputError if `path` cannot be written. Leaves it as it is, and never blocks.
  explicit OutputFile(std::filesystem::path path);

  /// Compresses the contents if the name ends in .gz, .xz, .zst or .bz2, and returns the file's
  /// size.
  ///
  /// Throws ResourceError if the write fails, and Cancelled if a signal interrupts it. A regular
  /// file is then as it was before. A pipe with no reader raises SIGPIPE first, unless the program
  /// ignores that signal.
  std::size_t write(std::string_view whole_contents, const WriteOptions& options = {});

  /// As the user gave it.
  [[nodiscard]] std::string name() const { return name_.string(); }

  /// Whether a second write() replaces the first, rather than following it.
  [[nodiscard]] bool replaceable() const { return replaceable_; }

 private:
  std::filesystem::path name_;     ///< as the user gave it, for messages
  std::filesystem::path target_;   ///< absolute, with links followed
  std::optional<int> descriptor_;  ///< set if the path names one of the process's own
  bool replaceable_ = false;
};

}  // namespace yoke::io
