#include "cli/invocation.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "cli/memory_limit.hpp"
#include "cli/signals.hpp"
#include "cli/terminal.hpp"
#include "core/host_limits.hpp"
#include "io/file_name.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

constexpr int json_schema = 1;

Json to_json(const DeviceChoice& device) {
  if (device.id.empty()) return nullptr;
  return {{"backend", device.backend},
          {"id", device.id},
          {"name", device.name},
          {"reason", device.reason}};
}

void complain(std::string_view kind, Colour colour, const std::string& message) {
  write_diagnostic("yoke: " + TerminalText::coloured(kind, colour, stderr) +
                   (' ' + message + '\n'));
}

}  // namespace

Json to_json(const Ledger& ledger) {
  Json steps = Json::array();
  for (const Step& step : ledger.steps()) {
    steps.push_back({{"name", step.name},
                     {"device", step.device},
                     {"calls", step.calls},
                     {"seconds", step.seconds},
                     {"flops", step.flops},
                     {"bytes", step.bytes}});
  }
  return steps;
}

Invocation::Invocation(std::string command, SharedOptions options)
    : command_(std::move(command)), options_(std::move(options)), progress_(options_.quiet) {}

int Invocation::run(const std::function<void()>& body, bool on_all_ranks) {
  catch_stop_signals();
  undo_openmp_binding();
  attempt([&] {
    if (on_all_ranks) ranks_.join();
    if (!ranks_.leads()) progress_.silence();
    if (options_.output && ranks_.leads()) output_.emplace(*options_.output);
    body();
    if (stop_signal() != 0) throw Cancelled();
  });
  limit_heap(heap_limit_ = 0);
  attempt([&] { ranks_.await_others(outcome_); });
  if (!ranks_.leads()) return ranks_.leave(outcome_);
  progress_.clear();
  // A run that produced nothing must not replace an earlier file of results.
  if (output_ && !result_.empty()) attempt([&] { save(outcome_); });
  for (Rendering& page : renderings_) {
    if (!result_.empty()) attempt([&] { page.file.write(page.render(envelope(outcome_))); });
  }
  if (options_.json) attempt([&] { write_results(stdout, "stdout", envelope(outcome_)); });
  if (outcome_.exit_status != 0) complain("error:", Colour::red, outcome_.message);
  return ranks_.leave(outcome_);
}

device::Device& Invocation::bind_rank(const device::Workload& work) {
  ranks_.bind_ranks(options_.context, work);
  for (const std::string& warning : ranks_.bindings().warnings) warn(warning);
  return ranks_.place(context(), work);
}

bool Invocation::take_all_devices() {
  std::string& device = options_.context.device;
  const char* variable = std::getenv("YOKE_DEVICE");
  if ((device.empty() && variable != nullptr ? variable : device) != "all") return false;
  device = "auto";
  return true;
}

void Invocation::hold_memory_limit() {
  heap_limit_ = options_.context.memory_limit;
  if (heap_limit_ == 0) return;
  ContextState probe({.device = options_.context.device, .threads = 1});
  const std::string& backend = probe.request().backend;
  count_heap();
  if (backend == "cpu" || (backend == "auto" && probe.gpu_inventory().devices.empty()))
    limit_heap(heap_limit_);
}

/// Where `auto` has a choice, the heap's limit follows it.
ProgressCallback Invocation::progress_callback() {
  ProgressCallback show = ranks_.with_heartbeats(progress_.callback());
  if (heap_limit_ == 0) return show;
  return [this, show = std::move(show)](const Progress& progress) {
    if (context_ && !context_->last_device().id.empty()) {
      if (context_->last_device().id != "cpu") heap_limit_ = 0;
      limit_heap(heap_limit_);
    }
    check_heap();
    return show(progress);
  };
}

Context& Invocation::library_context() {
  if (context_) return *context_;
  options_.context.progress = progress_callback();
  return context_.emplace(options_.context);
}

io::ReadOptions Invocation::file_options() {
  return {.threads = options_.context.threads,
          .progress = progress_callback(),
          .encoding = options_.encoding};
}

void Invocation::print(std::string_view text) {
  if (!ranks_.leads()) return;
  text_ += text;
  progress_.clear();
  if (!options_.json) write_results(stdout, "stdout", text);
}

void Invocation::print_verdict(std::string_view before, std::string_view verdict, bool good) {
  if (!ranks_.leads()) return;
  text_ += fmt::format("{}{}\n", before, verdict);
  progress_.clear();
  if (options_.json) return;
  const Colour colour = good ? Colour::green : Colour::red;
  write_results(stdout, "stdout", before + TerminalText::coloured(verdict, colour, stdout) + "\n");
}

void Invocation::add_seconds(const std::string& phase, double seconds) {
  seconds_[phase] = seconds_.value(phase, 0.0) + seconds;
}

void Invocation::warn(const std::string& message) {
  if (!ranks_.leads()) return;
  warnings_.push_back(message);
  progress_.clear();
  complain("warning:", Colour::yellow, message);
}

void Invocation::also_save(const std::string& path,
                           std::function<std::string(std::string_view)> render,
                           bool at_checkpoints) {
  if (!ranks_.leads()) return;
  renderings_.push_back({io::OutputFile(path), std::move(render), at_checkpoints});
}

void Invocation::checkpoint() {
  const Outcome unfinished{Outcome::missing_resource,
                           "the command had not finished when this was saved"};
  if (output_ && output_->replaceable()) save(unfinished);
  for (auto& [file, render, at_checkpoints] : renderings_) {
    if (at_checkpoints && file.replaceable()) file.write(render(envelope(unfinished)));
  }
}

void Invocation::attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception&) {
    // A failure that does not decide the exit status must still be reported.
    const Outcome failure = Outcome::of_current_exception();
    const Outcome earlier = outcome_;
    outcome_.merge(failure);
    const std::string& lost =
        outcome_.message == failure.message ? earlier.message : failure.message;
    if (!lost.empty() && lost != outcome_.message) warn(lost);
  }
}

void Invocation::save(const Outcome& outcome) {
  const bool as_json =
      options_.json || io::format_extension(options_.output.value_or("")) == ".json";
  if (output_) output_->write(io::without_control_codes(as_json ? envelope(outcome) : text_));
}

std::string Invocation::envelope(const Outcome& outcome) {
  seconds_["total"] = clock_.seconds();
  const bool has_placed = context_ && childs_device_.id.empty();
  Json object = {{"schema", json_schema},
                 {"command", command_},
                 {"status", outcome.status()},
                 {"device", to_json(has_placed ? context_->last_device() : childs_device_)},
                 {"seconds", seconds_},
                 {"steps", context_ ? to_json(context_->state().ledger()) : Json::array()},
                 {"result", result_},
                 {"warnings", warnings_}};
  if (outcome.exit_status != 0) object["error"] = {{"message", outcome.message}};
  // File names need not be UTF-8.
  return object.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace yoke::cli
