#pragma once

#include <string>
#include <string_view>

#include "gallery/named_input.hpp"
#include "io/entry_file.hpp"
#include "io/expand.hpp"
#include "yoke/error.hpp"

namespace yoke::test {

/// Reads and writes lists of entries in memory.
struct EntryFiles {
  [[nodiscard]] io::EntryFile read(std::string_view bytes, const io::EntryHints& hints = {}) const {
    io::Job job("input", "read", options);
    io::MemoryInput input(bytes);
    io::EntryFile file = io::read_entries(input, hints, job);
    io::list_all_entries(file, job);
    return file;
  }

  [[nodiscard]] std::string write(const io::EntryFile& file) const {
    return io::encode_entries(file, io::Job("output", "write", options));
  }

  [[nodiscard]] std::string rewritten(std::string_view bytes,
                                      const io::EntryHints& hints = {}) const {
    return write(read(bytes, hints));
  }

  [[nodiscard]] std::string refusal(std::string_view bytes,
                                    const io::EntryHints& hints = {}) const {
    try {
      static_cast<void>(read(bytes, hints));
    } catch (const InputError& error) {
      return error.what();
    }
    return "(accepted)";
  }

  io::ReadOptions options{.threads = 1};
};

}  // namespace yoke::test
