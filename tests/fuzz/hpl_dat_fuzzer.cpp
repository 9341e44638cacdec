// Any bytes must give either a message that names a line, or settings that can be run and saved.
// Start it from a folder that holds a valid HPL.dat: bin/fuzz-hpl-dat -max_total_time=60 FOLDER

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "hpl/dat.hpp"
#include "yoke/error.hpp"

namespace yoke::hpl {
namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

void check_message(std::string_view message) {
  require(message.starts_with("HPL.dat, line "));
  require(message.size() < 500);
  require(std::ranges::all_of(message, [](char c) { return c >= ' ' && c <= '~'; }));
}

void check_settings(Dat dat) {
  for (const std::string& warning : dat.warnings) check_message(warning);

  const Run last = run_at(dat, run_count(dat) - 1);
  require(last.n >= 0 && last.nb >= 1 && last.p >= 1 && last.q >= 1);

  // The writer may refuse the name, and neither the line number nor the warnings are written.
  dat.output_file = Dat().output_file;
  dat.grids_line = Dat().grids_line;
  dat.warnings.clear();
  require(parse_dat(format_dat(dat), "HPL.dat", {.is_strict = true}) == dat);
}

void check_text(std::string_view text) {
  Dat dat;
  try {
    dat = parse_dat(text, "HPL.dat");
  } catch (const InputError& error) {
    check_message(error.what());
    return;
  }
  check_settings(dat);
}

}  // namespace
}  // namespace yoke::hpl

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  yoke::hpl::check_text({reinterpret_cast<const char*>(data), size});
  return 0;
}
