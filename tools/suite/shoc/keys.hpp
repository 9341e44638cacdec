#pragma once

// How SHOC's driver reduces its programs' tables to a value for each key.

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "suite/shoc/table.hpp"

namespace yoke::suite::shoc {

/// Which figure a key takes, over all trials of all its rows.
enum class Pick : std::uint8_t { max, min, mean };

struct Key {
  std::string name;
  std::string test;  ///< a row's name or, if this starts with '-', the end of one
  Pick pick = Pick::max;
  bool is_per_node = false;  ///< in a parallel run, where the others are per device
};

struct Program {
  std::string name;
  std::vector<Key> keys;
  bool needs_opencl = false;
  /// The benchmark that replaces it in a parallel run; empty if none does.
  std::string on_ranks = name;
};

/// In the driver's order.
const std::vector<Program>& programs();

struct Value {
  std::string text;  ///< a number, "NoResult" for a wrong answer, or "BenchmarkError" for none
  std::string line;  ///< "    result for KEY: ..."
  bool is_number = false;
};

/// Of a parallel run's rows, it is the mean over the ranks of what each would pick.
Value value_of(const Key& key, std::span<const Row> rows, int devices_per_node = 1);

/// results.csv. A key that is not among the `values` is left empty.
std::string format_csv(const std::map<std::string, std::string>& values);

}  // namespace yoke::suite::shoc
