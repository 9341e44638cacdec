#pragma once

#include <memory>
#include <optional>
#include <string>

#include "io/input.hpp"

namespace yoke::io {

/// Whether `input` starts as a tar archive does.
bool is_tar(Input& input);

/// Steps through the regular files of a tar archive. Throws InputError if it is damaged.
class TarReader {
 public:
  TarReader(Input& archive, const Job& job) : archive_(archive), job_(job) {}

  /// Moves to the next file and returns its path, or nothing at the end.
  std::optional<std::string> next();

  /// The contents of that file.
  Input& contents() { return *member_; }

 private:
  Input& archive_;
  const Job& job_;
  std::unique_ptr<Input> member_;
  Index padding_ = 0;
};

}  // namespace yoke::io
