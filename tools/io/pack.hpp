#pragma once

// Writing compressed files and zip archives. The bytes hold no date, so the same contents give the
// same file. All these throw MemoryError and Cancelled.

#include <memory>
#include <string>
#include <string_view>

#include "io/file_name.hpp"
#include "io/job.hpp"

struct archive;  // NOLINT(readability-identifier-naming)

namespace yoke::io {

/// libarchive's writer, into memory.
class Packer {
 public:
  /// A zip archive of deflated members.
  explicit Packer(const Job& job);

  /// One file, whose name is not kept.
  Packer(Compression compression, const Job& job);

  void add(const std::string& name, std::string_view contents);
  std::string finish() &&;

 private:
  void open();
  void check(bool succeeded) const;

  const Job& job_;
  std::unique_ptr<std::string> bytes_ = std::make_unique<std::string>();
  std::unique_ptr<archive, int (*)(archive*)> writer_;
};

std::string compressed(std::string_view bytes, Compression compression, const Job& job);

}  // namespace yoke::io
