# What the programs share: exit codes, signals, the terminal, and the JSON envelope.
yoke_add_component(cli
  invocation.cpp
  memory_limit.cpp
  named_files.cpp
  outcome.cpp
  parent.cpp
  progress_display.cpp
  ranks.cpp
  signals.cpp
  supervisor.cpp
  terminal.cpp
  USES yoke yoke_comm yoke_io nlohmann_json::nlohmann_json)
