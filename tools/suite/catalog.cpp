#include "suite/catalog.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "core/text.hpp"
#include "suite/joint/benchmarks.hpp"
#include "suite/registration.hpp"
#include "yoke/error.hpp"

namespace yoke::suite {

const Catalog& catalog() {
  static const Catalog all = [] {
    Catalog found;
#define YOKE_FOLDER(folder) add_##folder(found);
#include "suite/folders.inc"
    std::ranges::stable_sort(found, {}, &Benchmark::level);
    return found;
  }();
  return all;
}

const Benchmark& find_benchmark(std::string_view name) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  std::vector<std::string_view> names;
  for (const Catalog* const part : {&catalog(), &joint::catalog()}) {
    for (const Benchmark& benchmark : *part) {
      if (std::ranges::equal(benchmark.name, name, {}, lower, lower)) return benchmark;
      names.push_back(benchmark.name);
    }
  }
  throw InputError(fmt::format("{} is not a benchmark; the benchmarks are {}", quote(name),
                               fmt::join(names, ", ")));
}

}  // namespace yoke::suite
