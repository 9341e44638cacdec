#pragma once

#include <cstddef>
#include <string>

#include "yoke/context.hpp"

namespace yoke::io {

struct ReadOptions {
  int threads = 0;  ///< 0 means all that the process may use. The result does not depend on it.
  ProgressCallback progress;
  std::size_t memory_limit = 0;  ///< the most bytes that one step may take; 0 means all free
  std::string encoding;          ///< of text without a byte-order mark; empty means UTF-8
};

using WriteOptions = ReadOptions;

}  // namespace yoke::io
