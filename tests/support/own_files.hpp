#pragma once

#include <filesystem>

namespace yoke::test {

/// A file or folder that `yoke_copy_test_files` has put in the build tree, wherever that is now.
inline std::filesystem::path own_file(const std::filesystem::path& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() /
         "test-files" / name;
}

}  // namespace yoke::test
