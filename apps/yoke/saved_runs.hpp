#pragma once

#include <string>
#include <vector>

#include "report/run.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {

/// Throws `InputError` if there is no file, or if one is not yoke's.
inline std::vector<report::Run> read_saved_runs(const std::vector<std::string>& files,
                                                const std::string& encoding) {
  if (files.empty()) throw InputError("name the results, as `-o FILE.json` saves them");
  std::vector<report::Run> runs;
  runs.reserve(files.size());
  for (const std::string& file : files) runs.push_back(report::read_run(file, encoding));
  return runs;
}

}  // namespace yoke::cli
