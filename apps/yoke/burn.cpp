#include <fmt/format.h>
#include <sys/utsname.h>

#include <cmath>
#include <csignal>

#include "burn_child.hpp"
#include "burn_report.hpp"
#include "check/check.hpp"
#include "cli/supervisor.hpp"
#include "command.hpp"
#include "core/product.hpp"
#include "core/units.hpp"
#include "core/version.hpp"
#include "report/page.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

using burn::History;
using burn::Verdict;

constexpr double max_minutes = 7 * 24 * 60;

/// Host memory that the CPU's burn leaves free: for each thread's own buffers, and for the driver
/// and libraries in each GPU's process.
constexpr double host_bytes_per_thread = 40 * mebibyte;
constexpr double host_bytes_per_gpu = 2 * gibibyte;

/// It starts no GPU: this process would then hold some of the memory, and count as another user.
std::vector<check::Target> targets_of(ContextState& context, bool with_cpu) {
  const device::Request& request = context.request();
  if (request.backend != "opencl") return check::targets(context, with_cpu);
  const std::vector<device::DeviceInfo>& found = context.gpu_inventory().devices;
  const int index = request.index.value_or(0);
  // If there is no such device, device selection reports why.
  return {
      {index < std::ssize(found) ? found[index] : context.place({.runs_on_opencl = true}).info(),
       "asked for by name"}};
}

void close_history(History& history, const Ending& ending) {
  if (history.ending != History::Ending::none) return;
  history.failure = "its process " + ending.text();
  // These endings are caused by an administrator or by the OOM killer.
  const bool was_ended = ending.kind == Ending::Kind::exited ||
                         (ending.kind == Ending::Kind::crashed && ending.code == SIGKILL);
  history.ending = ending.kind == Ending::Kind::hung ? History::Ending::hung
                   : was_ended                       ? History::Ending::refused
                                                     : History::Ending::broke;
}

int exit_status_for(Verdict verdict) {
  if (verdict == Verdict::wrong) return Outcome::wrong_answer;
  return verdict == Verdict::slow ? Outcome::too_slow : Outcome::missing_resource;
}

/// The parent's side of a burn: it starts a child for each device, and keeps the result up to date.
class Burn {
 public:
  Burn(Invocation& invocation, const burn::Settings& settings)
      : invocation_(invocation), settings_(settings) {
    const bool with_cpu = invocation.take_all_devices();
    uname(&system_);
    const std::vector<check::Target> targets = targets_of(invocation.context(), with_cpu);
    for (const check::Target& target : targets) {
      histories_.push_back({target.device, telemetry::sensors_for(target.device)->nameplate()});
    }
    const auto& [first, reason] = targets.front();
    invocation.set_device({first.backend, first.id(), first.name, reason});
    subject_ = targets.size() == 1 ? first.id() : fmt::format("{} devices", targets.size());
    invocation.progress().begin(subject_);
  }

  void run(double hang_seconds) {
    std::vector<ChildPlan> plans;
    plans.reserve(histories_.size());
    for (const History& history : histories_) {
      plans.push_back({.arguments = {"burn"},
                       .orders = orders_for(history.device).text(),
                       .silence_seconds = hang_seconds});
    }
    try {
      const std::vector<Ending> endings =
          supervise(plans, {.on_line = [&](int child, const auto& line) { on_line(child, line); },
                            .on_tick = [&] { tick(); }});
      for (std::size_t k = 0; k < endings.size(); ++k) close_history(histories_[k], endings[k]);
    } catch (const std::exception&) {
      conclude();
      throw;
    }
    conclude();
  }

 private:
  [[nodiscard]] BurnOrders orders_for(const device::DeviceInfo& device) const {
    ContextState& context = invocation_.context();
    const double limit = context.memory_limit();
    BurnOrders orders{device.id(), context.host().info().units,
                      std::isfinite(limit) ? static_cast<std::size_t>(limit) : 0, settings_};
    if (device.is_host()) {
      orders.settings.reserved_bytes = real_product(orders.threads, host_bytes_per_thread) +
                                       real_product(histories_.size() - 1, host_bytes_per_gpu);
    }
    return orders;
  }

  /// The first fault of each load is printed and saved immediately.
  void on_line(int child, const std::string& line) {
    History& history = histories_[child];
    const std::size_t known = history.faults.size();
    add_line(history, line);
    if (history.faults.size() == known) return;
    const burn::Fault& fault = history.faults.back();
    if (std::ranges::count(history.faults, fault.load, &burn::Fault::load) > 1) return;
    invocation_.warn(fmt::format("{}: a fault in {} at {:.1f} s: {}", history.device.id(),
                                 fault.load, fault.at, fault.place));
    save();
  }

  void tick() {
    double seconds = 0;
    for (const History& history : histories_) seconds = std::max(seconds, history.seconds());
    invocation_.context().report({"burn", std::min(seconds / settings_.seconds, 1.0)});
    if (since_saved_.seconds() > std::clamp(seconds / 20, 1.0, 30.0)) save();
  }

  void save() {
    update();
    invocation_.checkpoint();
    since_saved_ = {};
  }

  [[nodiscard]] Json software_of(const History& history) const {
    const bool is_host = history.device.is_host();
    return {{"yoke", version()},
            {"kernel", system_.release},
            {"blas", is_host ? blas::identify().text() : ""},
            {"runtime", is_host ? "" : invocation_.context().gpu_inventory().version},
            {"driver", history.nameplate.driver}};
  }

  void update() {
    findings_.clear();
    verdict_ = Verdict::pass;
    headline_ = fmt::format("{} stayed right and steady for {}", subject_,
                            format_seconds(settings_.seconds));
    Json devices = Json::array();
    bool is_cut_short = false;
    for (const History& history : histories_) {
      const burn::Findings& found = findings_.emplace_back(judge(history, histories_));
      if (found.verdict > verdict_) {
        verdict_ = found.verdict;
        headline_ = fmt::format("{}: {}", history.device.id(), found.reasons.front());
      }
      is_cut_short = is_cut_short || history.ending != History::Ending::finished;
      devices.push_back({{"host", system_.nodename}, {"software", software_of(history)}});
      devices.back().update(to_json(history, found));
    }
    invocation_.result() = {{"verdict", name_of(verdict_)},
                            {"headline", headline_},
                            {"minutes", settings_.seconds / 60},
                            {"cut_short", is_cut_short},
                            {"injected_fault", settings_.inject_fault},
                            {"devices", devices}};
  }

  void conclude() {
    update();
    invocation_.print_verdict("Verdict: ", fmt::format("{} ({})", name_of(verdict_), headline_),
                              verdict_ == Verdict::pass);
    for (std::size_t k = 0; k < histories_.size(); ++k) {
      invocation_.print(format_burn(histories_[k], findings_[k]));
    }
    // A burn that was stopped ends with the status of what stopped it.
    if (std::current_exception() && verdict_ != Verdict::wrong) return;
    if (verdict_ != Verdict::pass) invocation_.conclude({exit_status_for(verdict_), headline_});
  }

  Invocation& invocation_;
  burn::Settings settings_;
  utsname system_{};
  std::string subject_;
  std::vector<History> histories_;
  std::vector<burn::Findings> findings_;
  Verdict verdict_ = Verdict::pass;
  std::string headline_;
  Stopwatch since_saved_;
};

class BurnCommand final : public Command {
 public:
  [[nodiscard]] Description describe() const override {
    return {"burn", "Test stability: load every GPU at once, and check all that it computes",
            "yoke burn --minutes 0.1 --memory-limit 1G -o burn.json"};
  }

  [[nodiscard]] bool fills_memory_limit() const override { return true; }

  void declare(Options& options) override {
    options.positive("--minutes", minutes_, "How long the load lasts, such as 0.5 (default: 10)");
    options.positive("--timeout", hang_seconds_,
                     "Seconds without progress after which a device counts as hung (default: 60)");
    options.rendering("--report", ".html", report_, "Save a page in HTML too, with the timelines");
    options.flag("--inject-fault", injects_fault_,
                 "Flip one bit in each load's data, to see the checks fail");
  }

  void run(Invocation& invocation) override {
    if (Parent* const parent = Parent::find()) return burn_for(*parent);
    if (minutes_ > max_minutes) {
      throw InputError(
          fmt::format("--minutes is {}; the most is {}, a week", minutes_, max_minutes));
    }
    if (report_) invocation.also_save(*report_, report::render_json);
    Burn(invocation, {.seconds = 60 * minutes_, .inject_fault = injects_fault_}).run(hang_seconds_);
  }

 private:
  double minutes_ = 10;
  double hang_seconds_ = 60;
  std::optional<std::string> report_;
  bool injects_fault_ = false;
};

}  // namespace

std::unique_ptr<Command> make_burn_command() {
  return std::make_unique<BurnCommand>();
}

}  // namespace yoke::cli
