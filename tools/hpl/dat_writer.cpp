#include <fmt/format.h>

#include <functional>

#include "core/text.hpp"
#include "hpl/dat.hpp"
#include "hpl/dat_fields.hpp"
#include "yoke/error.hpp"

namespace yoke::hpl {
namespace {

/// netlib's reader takes a longer line for two.
constexpr std::size_t max_line_bytes = 252;

std::string line(std::string_view values, std::string_view comment) {
  std::string text = fmt::format("{:<12} {}", values, comment);
  if (text.size() > max_line_bytes) text = values;
  return text + '\n';
}

std::string line(std::string_view values, const Field& field) {
  return line(values, fmt::format("{} ({})", field.label, field.meaning));
}

template <class Value>
std::string integer(Value value) {
  return std::to_string(static_cast<std::int64_t>(value));
}

/// With exactly one blank between values: netlib's reader loses its place after any more.
template <class Item, class Projection = std::identity>
std::string integers(const std::vector<Item>& items, Projection value_of = {}) {
  std::string text;
  for (const Item& item : items) {
    if (!text.empty()) text += ' ';
    text += integer(std::invoke(value_of, item));
  }
  return text;
}

template <class Value>
std::string counted_list(const std::vector<Value>& values, const Field& list) {
  return line(integer(values.size()), fmt::format("# of {}", list.label)) +
         line(integers(values), list);
}

int output_unit(Output output) {
  constexpr int file_unit = 8;
  if (output == Output::file) return file_unit;
  return output == Output::standard_output ? stdout_unit : stderr_unit;
}

/// The reader knows the format's limits, so it is the judge of what was written.
void check_reads_back(const std::string& text, const Dat& dat) {
  if (dat.output_file.size() > max_line_bytes ||
      parse_dat(text, "the HPL.dat to be written").output_file != dat.output_file) {
    throw InputError(fmt::format(
        "an HPL.dat cannot name the output file {}: it must be one word of at most {} bytes",
        quote(dat.output_file), max_line_bytes));
  }
}

}  // namespace

std::string format_dat(const Dat& dat) {
  std::string text =
      "Input for the Linpack benchmark, in the format of HPL 2.3\n"
      "Written by yoke. Fields are known by position: do not add or remove lines.\n";
  text += line(dat.output_file, field::output_file);
  text += line(integer(output_unit(dat.output)), field::output);
  text += counted_list(dat.sizes, field::sizes);
  text += counted_list(dat.block_sizes, field::block_sizes);
  text += line(integer(dat.mapping), field::mapping);
  text += line(integer(dat.grids.size()), "# of grids");
  text += line(integers(dat.grids, &GridShape::p), field::grid_rows);
  text += line(integers(dat.grids, &GridShape::q), field::grid_columns);
  text += line(fmt::format("{}", dat.threshold), field::threshold);
  text += counted_list(dat.leaf_variants, field::leaf_variants);
  text += counted_list(dat.leaf_widths, field::leaf_widths);
  text += counted_list(dat.panel_splits, field::panel_splits);
  text += counted_list(dat.recursive_variants, field::recursive_variants);
  text += counted_list(dat.broadcasts, field::broadcasts);
  text += counted_list(dat.lookahead_depths, field::lookahead_depths);
  text += line(integer(dat.swap), field::swap);
  text += line(integer(dat.swap_threshold), field::swap_threshold);
  text += line(integer(dat.l1_storage), field::l1_storage);
  text += line(integer(dat.u_storage), field::u_storage);
  text += line(integer(dat.equilibration), field::equilibration);
  text += line(integer(dat.alignment), field::alignment);
  check_reads_back(text, dat);
  return text;
}

}  // namespace yoke::hpl
