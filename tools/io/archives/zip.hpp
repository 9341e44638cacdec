#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "io/input.hpp"

namespace yoke::io {

inline constexpr std::string_view zip_magic = "PK\x03\x04";

/// A zip or zip64 archive that the caller keeps in memory. Throws InputError if it is damaged.
class ZipReader {
 public:
  struct Member {
    std::uint64_t method = 0;
    std::uint64_t checksum = 0;
    std::uint64_t packed_size = 0;
    std::uint64_t size = 0;
    std::uint64_t offset = 0;  ///< of its local header
  };

  ZipReader(std::string_view archive, const Job& job);

  [[nodiscard]] bool contains(const std::string& name) const { return members_.contains(name); }

  /// The contents of a stored or deflated member. Its checksum is checked at their end.
  [[nodiscard]] std::unique_ptr<Input> open(const std::string& name) const;

 private:
  std::string_view archive_;
  const Job& job_;
  std::map<std::string, Member> members_;
};

/// Builds a zip64 archive of deflated members.
class ZipWriter {
 public:
  explicit ZipWriter(const Job& job) : job_(job) {}

  void add(std::string_view name, std::string_view contents);
  std::string finish() &&;

 private:
  const Job& job_;
  std::string archive_;
  std::string directory_;
  std::uint64_t count_ = 0;
};

}  // namespace yoke::io
