#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/outcome.hpp"
#include "cli/progress_display.hpp"
#include "cli/ranks.hpp"
#include "device/context_state.hpp"
#include "io/options.hpp"
#include "io/output_file.hpp"

namespace yoke::cli {

using Json = nlohmann::ordered_json;

Json to_json(const Ledger& ledger);

/// The options that every subcommand takes.
struct SharedOptions {
  ContextOptions context;
  bool json = false;
  bool quiet = false;
  std::optional<std::string> output;
  std::string encoding;  ///< only for a command that reads files
};

/// One run of a subcommand, which enforces the command-line conventions: results on stdout and in
/// `-o`, all else on stderr, exactly one JSON object however the run ends, and the exit status.
class Invocation {
 public:
  Invocation(std::string command, SharedOptions options);

  /// Runs `body`, reports how it ended, and returns the exit status. With `on_all_ranks`, the
  /// processes that a launcher started are one job, for which only rank 0 reports.
  int run(const std::function<void()>& body, bool on_all_ranks = false);

  [[nodiscard]] const Ranks& ranks() const { return ranks_; }

  /// The device for this rank's part of `work`. Call before `context`.
  device::Device& bind_rank(const device::Workload& work);

  /// Whether the device asked for is "all", which then counts as "auto". Call before `context`.
  bool take_all_devices();

  /// Call before `context`.
  void set_gpu_share(double share) { options_.context.gpu_share = share; }

  /// For a command whose children do the work: the `device` of its JSON.
  void set_device(DeviceChoice device) { childs_device_ = std::move(device); }

  /// Keeps all that the command allocates within `--memory-limit`, unless a GPU does the work.
  void hold_memory_limit();

  Context& library_context();
  ContextState& context() { return library_context().state(); }
  ProgressDisplay& progress() { return progress_; }

  /// The threads, the progress display and the encoding, for reading and writing files.
  io::ReadOptions file_options();
  [[nodiscard]] const std::string& encoding() const { return options_.encoding; }

  /// For a command whose `-o` is data and not its report: the file that `-o` names, if any, which
  /// the command must then write itself.
  std::optional<io::OutputFile> take_output() { return std::exchange(output_, std::nullopt); }

  /// Results as text. With --json only `result` is printed.
  void print(std::string_view text);
  void print_verdict(std::string_view before, std::string_view verdict, bool good);
  [[nodiscard]] bool wants_json() const { return options_.json; }
  Json& result() { return result_; }
  void add_seconds(const std::string& phase, double seconds);

  void warn(const std::string& message);

  /// Notes a failure, or that nothing was checked, and lets the command go on. Only rank 0's
  /// counts.
  void conclude(const Outcome& outcome) {
    if (ranks_.leads()) outcome_.merge(outcome);
  }

  /// Whenever the results are saved, also writes `render` of their JSON to `path`. Throws
  /// `InputError` if that cannot be written.
  void also_save(const std::string& path, std::function<std::string(std::string_view)> render,
                 bool at_checkpoints = true);

  /// Saves the results so far in `-o`, so that they survive even a SIGKILL.
  void checkpoint();

 private:
  struct Rendering {
    io::OutputFile file;
    std::function<std::string(std::string_view)> render;
    bool at_checkpoints;
  };

  void attempt(const std::function<void()>& action);
  ProgressCallback progress_callback();
  void save(const Outcome& outcome);
  [[nodiscard]] std::string envelope(const Outcome& outcome);

  std::string command_;
  SharedOptions options_;
  Stopwatch clock_;
  Ranks ranks_;
  ProgressDisplay progress_;
  std::optional<io::OutputFile> output_;
  std::vector<Rendering> renderings_;
  std::optional<Context> context_;
  DeviceChoice childs_device_;
  std::string text_;
  Json result_ = Json::object();
  Json seconds_ = {{"total", 0}};
  std::vector<std::string> warnings_;
  Outcome outcome_;
  std::size_t heap_limit_ = 0;  ///< for as long as no GPU has been chosen
};

}  // namespace yoke::cli
