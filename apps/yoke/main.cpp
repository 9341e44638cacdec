#include "command.hpp"
#include "device/precision_overrides.hpp"

int main(int argc, char** argv) {
  yoke::device::remove_precision_overrides();
  std::vector<std::unique_ptr<yoke::cli::Command>> commands;
  commands.push_back(yoke::cli::make_bench_command());
  commands.push_back(yoke::cli::make_bsde_command());
  commands.push_back(yoke::cli::make_burn_command());
  commands.push_back(yoke::cli::make_check_command());
  commands.push_back(yoke::cli::make_compare_command());
  commands.push_back(yoke::cli::make_devices_command());
  commands.push_back(yoke::cli::make_fft_command());
  commands.push_back(yoke::cli::make_gallery_command());
  commands.push_back(yoke::cli::make_hpl_command());
  commands.push_back(yoke::cli::make_price_command());
  commands.push_back(yoke::cli::make_report_command());
  commands.push_back(yoke::cli::make_solve_command());
  commands.push_back(yoke::cli::make_transpose_command());
  return yoke::cli::dispatch(commands, argc, argv);
}
