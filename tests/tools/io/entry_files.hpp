#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gallery/named_input.hpp"
#include "io/entry_file.hpp"
#include "yoke/error.hpp"

namespace yoke::test {

/// Reads and writes lists of entries in memory, and keeps the warnings of the latest call.
struct EntryFiles {
  io::EntryFile read(std::string_view bytes, const io::TnsHints& hints = {}) {
    io::Job job("input", "read", options);
    io::MemoryInput input(bytes);
    io::EntryFile file = io::read_entries(input, hints, job);
    warnings = job.take_warnings();
    return file;
  }

  std::string write(const io::EntryFile& file, const std::string& name = "output") {
    io::Job job(name, "write", options);
    std::string bytes = io::encode_entries(file, job);
    warnings = job.take_warnings();
    return bytes;
  }

  std::string rewritten(std::string_view bytes, const io::TnsHints& hints = {}) {
    return write(read(bytes, hints));
  }

  std::string refusal(std::string_view bytes, const io::TnsHints& hints = {}) {
    try {
      read(bytes, hints);
    } catch (const InputError& error) {
      return error.what();
    }
    return "(accepted)";
  }

  io::ReadOptions options{.threads = 1};
  std::vector<std::string> warnings;
};

}  // namespace yoke::test
