#pragma once

// What SHOC's driver makes of its programs' tables: a value for each key.

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "suite/shoc/table.hpp"

namespace yoke::suite::shoc {

/// Which figure a key takes, over all trials of all its rows.
enum class Pick : std::uint8_t { most, least, mean };

struct Key {
  std::string name;
  std::string test;  ///< a row's name or, if this starts with '-', the end of one
  Pick pick = Pick::most;
};

struct Program {
  std::string name;
  std::vector<Key> keys;
  bool needs_opencl = false;
};

/// In the driver's order.
const std::vector<Program>& programs();

struct Value {
  std::string text;  ///< a number, "NoResult" for a wrong answer, or "BenchmarkError" for none
  std::string line;  ///< "    result for KEY: ..."
  bool is_number = false;
};

Value value_of(const Key& key, std::span<const Row> rows);

/// results.csv. A key that is not among the `values` is left empty.
std::string format_csv(const std::map<std::string, std::string>& values);

}  // namespace yoke::suite::shoc
