#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "check/report/run.hpp"
#include "io/output_file.hpp"
#include "io/quote.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {

/// Throws `InputError` if there is no file, if one is not yoke's, or if `output` would replace one.
inline std::vector<report::Run> read_saved_runs(const std::vector<std::string>& files,
                                                const std::optional<io::OutputFile>& output) {
  if (files.empty()) throw InputError("name the results, as `-o FILE.json` saves them");
  std::vector<report::Run> runs;
  runs.reserve(files.size());
  for (const std::string& file : files) {
    if (std::error_code absent;
        output && std::filesystem::equivalent(file, output->name(), absent)) {
      throw InputError(io::quote(file) + " is both read and written");
    }
    runs.push_back(report::read_run(file));
  }
  return runs;
}

}  // namespace yoke::cli
