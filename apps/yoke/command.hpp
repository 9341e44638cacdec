#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "cli/invocation.hpp"
#include "cli/named_files.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace yoke::cli {

/// The options of one subcommand. This keeps CLI11, which is slow to compile, out of their files.
class Options {
 public:
  Options(CLI::App& app, NamedFiles& files) : app_(app), files_(files) {}

  /// A name without dashes is a positional argument.
  void text(const std::string& name, const std::string& kind, std::optional<std::string>& value,
            const std::string& help);
  /// Decimal only: "010" is ten.
  void integer(const std::string& name, Index least, Index most,
               const std::function<void(Index)>& store, const std::string& help);
  /// The same, where the option by itself stands for the `usual` value. A word after it that is no
  /// number is the positional argument.
  void integer_or_flag(const std::string& name, const std::string& kind, Index least, Index most,
                       Index usual, const std::function<void(Index)>& store,
                       const std::string& help);
  /// An option that may be given several times or, if its name has no dash, all the positional
  /// arguments.
  void texts(const std::string& name, const std::string& kind, std::vector<std::string>& values,
             const std::string& help);
  /// A file to read, which no output may replace.
  void input(const std::string& name, const std::string& kind, std::optional<std::string>& path,
             const std::string& help);
  /// All the positional arguments, as files to read.
  void inputs(const std::string& kind, std::vector<std::string>& paths, const std::string& help);
  /// A file to write beside `-o`, in the format that has this `extension`.
  void rendering(const std::string& name, std::string_view extension,
                 std::optional<std::string>& path, const std::string& help);
  /// Likewise, in any of several.
  void output(const std::string& name, const std::vector<std::string_view>& formats,
              std::optional<std::string>& path, const std::string& help);
  void positive(const std::string& name, double& value, const std::string& help);
  void flag(const std::string& name, bool& value, const std::string& help);
  /// Call it last: a command that has declared an input also gets `--encoding`.
  void shared(SharedOptions& options);

 private:
  CLI::App& app_;
  NamedFiles& files_;
  bool reads_files_ = false;
};

/// A subcommand of `yoke`.
class Command {
 public:
  struct Description {
    std::string name;
    std::string summary;
    std::string example;
    std::string output;  ///< the help for `-o`, if the command takes that file for its data
    std::vector<std::string_view> output_formats = {".json", ".txt"};  ///< that `-o` can be in
    OutputRole output_role = OutputRole::separate;
    bool runs_on_ranks = false;  ///< under a launcher; other commands run once in each process
  };

  virtual ~Command() = default;
  [[nodiscard]] virtual Description describe() const = 0;
  virtual void declare(Options& /*options*/) {}
  /// Whether it sizes its own work to `--memory-limit`.
  [[nodiscard]] virtual bool fills_memory_limit() const { return false; }

  virtual void run(Invocation& invocation) = 0;
};

std::unique_ptr<Command> make_bench_command();
std::unique_ptr<Command> make_bsde_command();
std::unique_ptr<Command> make_burn_command();
std::unique_ptr<Command> make_check_command();
std::unique_ptr<Command> make_compare_command();
std::unique_ptr<Command> make_devices_command();
std::unique_ptr<Command> make_fft_command();
std::unique_ptr<Command> make_gallery_command();
std::unique_ptr<Command> make_hpl_command();
std::unique_ptr<Command> make_price_command();
std::unique_ptr<Command> make_report_command();
std::unique_ptr<Command> make_solve_command();
std::unique_ptr<Command> make_transpose_command();

/// Parses the arguments, runs the command that they name, and returns the exit status.
int dispatch(const std::vector<std::unique_ptr<Command>>& commands, int argc, char** argv);

}  // namespace yoke::cli
