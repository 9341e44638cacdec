#include "command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <span>
#include <sstream>

#include "cli/terminal.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "core/version.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

/// Reports a usage error as any other failure, so also as JSON if that was asked for.
int refuse(const std::string& command, std::span<char*> arguments, std::string_view cause) {
  const bool json = std::ranges::find(arguments, std::string_view("--json")) != arguments.end();
  if (Ranks::leaves_it_to_rank_0()) return Outcome::bad_input;
  return Invocation(command, {.json = json}).run([&] {
    throw InputError(
        fmt::format("{} (see `yoke {}--help`)", cause, command.empty() ? "" : command + ' '));
  });
}

std::string chosen_command(const CLI::App& app) {
  const auto chosen = app.get_subcommands();
  return chosen.empty() ? "" : chosen.front()->get_name();
}

/// CLI11's message, except for a mistyped command, which CLI11 would report as a stray argument.
std::string cause_of(const std::runtime_error& error, const CLI::App& app) {
  const std::vector<std::string> stray = app.remaining();
  if (!chosen_command(app).empty() || stray.empty() || stray.front().starts_with('-')) {
    return error.what();
  }
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  return fmt::format("{} is not a command; the commands are {}", quote(stray.front()),
                     fmt::join(names, ", "));
}

/// Answers --help or --version, where a failed write is an error too.
int answer(const CLI::App& app, const CLI::Success& request) {
  std::ostringstream text;
  app.exit(request, text);
  return Invocation(chosen_command(app), {}).run([&] {
    write_results(stdout, "stdout", text.str());
  });
}

}  // namespace

void Options::text(const std::string& name, const std::string& kind,
                   std::optional<std::string>& value, const std::string& help) {
  app_.add_option_function<std::string>(
          name, [&value](const std::string& given) { value = given; }, help)
      ->type_name(kind);
}

void Options::integer(const std::string& name, Index least, Index most,
                      const std::function<void(Index)>& store, const std::string& help) {
  const auto parse = [=](const std::string& given) {
    Index value = 0;
    const char* const last = given.data() + given.size();
    const auto [end, failure] = std::from_chars(given.data(), last, value);
    if (failure != std::errc() || end != last || value < least || value > most) {
      throw InputError(fmt::format("{} is {}; it must be a whole number from {} to {}", name,
                                   quote(given), least, most));
    }
    store(value);
  };
  app_.add_option_function<std::string>(name, parse, help)->type_name("N");
}

void Options::integer_or_flag(const std::string& name, const std::string& kind, Index least,
                              Index most, Index usual, const std::function<void(Index)>& store,
                              const std::string& help) {
  integer(name, least, most, store, help);
  const auto value_or_file = [&app = app_, usual](std::string word) {
    const auto positionals =
        app.get_options([](CLI::Option* any) { return any->get_positional(); });
    if (positionals.empty() || word.find_first_not_of("+-.0123456789") == std::string::npos)
      return word;
    positionals.front()->add_result(word);
    return std::to_string(usual);
  };
  app_.get_option(name)
      ->expected(0, 1)
      ->default_str(std::to_string(usual))
      ->option_text(kind)
      ->transform(value_or_file)
      ->trigger_on_parse();
}

void Options::texts(const std::string& name, const std::string& kind,
                    std::vector<std::string>& values, const std::string& help) {
  app_.add_option(name, values, help)->type_name(kind)->allow_extra_args(!name.starts_with('-'));
}

void Options::input(const std::string& name, const std::string& kind,
                    std::optional<std::string>& path, const std::string& help) {
  reads_files_ = true;
  const auto store = [&path, &inputs = files_.inputs](const std::string& given) {
    path = inputs.emplace_back(given);
  };
  app_.add_option_function<std::string>(name, store, help)->type_name(kind);
}

void Options::inputs(const std::string& kind, std::vector<std::string>& paths,
                     const std::string& help) {
  reads_files_ = true;
  app_.add_option("files", paths, help)
      ->type_name(kind)
      ->each([&inputs = files_.inputs](const std::string& path) { inputs.push_back(path); });
}

void Options::rendering(const std::string& name, std::string_view extension,
                        std::optional<std::string>& path, const std::string& help) {
  output(name, {extension}, path, help);
}

void Options::output(const std::string& name, const std::vector<std::string_view>& formats,
                     std::optional<std::string>& path, const std::string& help) {
  const auto store = [&path, &renderings = files_.renderings, formats](const std::string& given) {
    path = given;
    renderings.push_back({given, formats});
  };
  app_.add_option_function<std::string>(name, store, help)->type_name("FILE");
}

void Options::positive(const std::string& name, double& value, const std::string& help) {
  const auto parse = [name, &value](const std::string& given) {
    value = parse_real(given).value_or(0);
    if (value > 0) return;
    throw InputError(fmt::format("{} is {}; it must be a positive number", name, quote(given)));
  };
  app_.add_option_function<std::string>(name, parse, help)->type_name("X");
}

void Options::flag(const std::string& name, bool& value, const std::string& help) {
  app_.add_flag(name, value, help);
}

void Options::shared(SharedOptions& options) {
  ContextOptions& context = options.context;
  app_.add_option("--device", context.device,
                  "auto (default, or YOKE_DEVICE), cpu, cuda[:N] or opencl[:N]; bench, check "
                  "and burn also take all")
      ->type_name("DEVICE");
  integer(
      "--threads", 1, 4096, [&context](Index count) { context.threads = static_cast<int>(count); },
      "CPU threads (default: OMP_NUM_THREADS, or all that this process may use)");
  app_.add_option_function<std::string>(
          "--memory-limit",
          [&context](const std::string& size) { context.memory_limit = parse_size(size); },
          "Most memory to take on the device that does the work, such as 8G")
      ->type_name("SIZE");
  if (reads_files_) {
    app_.add_option("--encoding", options.encoding,
                    "Of text without a byte-order mark, such as windows-1252 (default: UTF-8)")
        ->type_name("NAME");
  }
  flag("--json", options.json, "Print the results as one JSON object");
  flag("-q,--quiet", options.quiet, "Show no progress");
  text("-o,--output", "FILE", options.output,
       "Save the results too: as JSON with --json, or if FILE ends in .json");
}

int dispatch(const std::vector<std::unique_ptr<Command>>& commands, int argc, char** argv) {
  CLI::App app("Heavy numerical work on this machine's GPU and CPU, with every answer checked.",
               "yoke");
  app.set_version_flag("--version", fmt::format("yoke {}", version()));
  app.require_subcommand(0, 1);
  app.footer("Example:\n  yoke check");

  // The shared options may appear before the command or after it.
  SharedOptions shared;
  NamedFiles files;
  Options(app, files).shared(shared);
  for (const auto& command : commands) {
    const Command::Description about = command->describe();
    CLI::App* subcommand = app.add_subcommand(about.name, about.summary);
    subcommand->footer("Example:\n  " + about.example);
    Options options(*subcommand, files);
    command->declare(options);
    options.shared(shared);
    if (!about.output.empty()) subcommand->get_option("--output")->description(about.output);
  }

  const std::span arguments(argv, argc);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return answer(app, request);
  } catch (const std::runtime_error& error) {
    return refuse(chosen_command(app), arguments, cause_of(error, app));
  }

  const std::string name = chosen_command(app);
  for (const auto& command : commands) {
    const Command::Description about = command->describe();
    if (about.name != name) continue;
    Invocation invocation(name, shared);
    const auto body = [&] {
      files.require_no_loss(shared.output, about.output_role);
      files.require_formats(shared.output, about.output_formats);
      if (!command->fills_memory_limit()) invocation.hold_memory_limit();
      command->run(invocation);
    };
    return invocation.run(body, about.runs_on_ranks);
  }
  return refuse("", arguments, "a command is needed, such as `yoke check`");
}

}  // namespace yoke::cli
