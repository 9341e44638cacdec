# What the programs share: exit codes, signals, the terminal, and the JSON envelope.
yoke_add_component(cli
  cli/hpl_plan.cpp
  cli/invocation.cpp
  cli/named_files.cpp
  cli/outcome.cpp
  cli/parent.cpp
  cli/problem_file.cpp
  cli/progress_display.cpp
  cli/ranks.cpp
  cli/signals.cpp
  cli/supervisor.cpp
  cli/terminal.cpp
  USES yoke yoke_hpl nlohmann_json::nlohmann_json)
target_include_directories(yoke_cli PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
add_subdirectory(checkup)

yoke_add_program(yoke
  yoke/bench.cpp
  yoke/bench_ranks.cpp
  yoke/bench_report.cpp
  yoke/bsde.cpp
  yoke/burn.cpp
  yoke/burn_child.cpp
  yoke/burn_report.cpp
  yoke/check.cpp
  yoke/command.cpp
  yoke/compare.cpp
  yoke/devices.cpp
  yoke/fft.cpp
  yoke/gallery.cpp
  yoke/hpl.cpp
  yoke/machine.cpp
  yoke/main.cpp
  yoke/price.cpp
  yoke/rank_report.cpp
  yoke/report.cpp
  yoke/solve.cpp
  yoke/solve_report.cpp
  yoke/solve_system.cpp
  yoke/transpose.cpp
  yoke/transpose_list.cpp
  USES yoke_cli yoke_burn yoke_checkup yoke_cholesky yoke_report yoke_suite CLI11::CLI11)
yoke_add_program(xhpl xhpl/main.cpp USES yoke_cli)
yoke_add_program(shocdriver shocdriver/flags.cpp shocdriver/launch.cpp shocdriver/main.cpp
  USES yoke_cli yoke_suite)
