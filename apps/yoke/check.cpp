#include <fmt/format.h>
#include <sched.h>

#include <cmath>
#include <cstring>

#include "check/node/child.hpp"
#include "check/node/node.hpp"
#include "check/node/roster.hpp"
#include "check/node/summary.hpp"
#include "command.hpp"
#include "core/host_limits.hpp"
#include "machine.hpp"
#include "report/page.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

using node_check::ChildOptions;
using node_check::Survey;

struct Mode {
  const char* name;
  check::Settings settings;
  double usual_seconds;
};

constexpr Mode quick{"quick", {.seconds = 0.55, .sustained_seconds = 2, .is_quick = true}, 15};
constexpr Mode usual{"default", {.seconds = 2.5, .sustained_seconds = 12}, 60};
constexpr Mode full{"full", {.seconds = 20, .sustained_seconds = 150}, 300};

/// In a child, since even listing the GPUs may hang on a broken one.
void survey_as_child(Invocation& invocation, Parent& parent) {
  const bool with_cpu = invocation.take_all_devices();
  ContextState& context = invocation.context();
  Survey survey;
  for (const device::DeviceInfo& gpu : context.gpu_inventory().devices)
    survey.gpus.push_back(gpu.uuid);
  Json found = {{"machine", show_machine(invocation, /*starts_gpus=*/false)},
                {"threads", context.host().info().units},
                {"survey", survey.text()}};
  parent.send(node_check::one_line(found));

  const std::vector<check::Target> targets = check::targets(context, with_cpu);
  for (const check::Target& target : targets) {
    survey.devices.push_back(node_check::device_entry({target.device}, ""));
  }
  if (context.request().backend == "auto" && survey.gpus.empty()) {
    survey.devices[0]["notes"].push_back("no GPU is checked: " + targets.front().reason);
  }
  found.update({{"survey", survey.text()}, {"reason", targets.front().reason}});
  parent.send(node_check::one_line(found));
}

/// A launcher binds a rank to a core or a socket, but its children are to check the whole node. The
/// kernel keeps them within the job's cpuset.
void leave_launchers_binding() {
  cpu_set_t all;
  std::memset(&all, 0xff, sizeof all);
  sched_setaffinity(0, sizeof all, &all);
}

class CheckCommand final : public Command {
 public:
  [[nodiscard]] Description describe() const override {
    return {.name = "check",
            .summary =
                "Say whether this machine is healthy: right answers, at the rates it should give",
            .example = "yoke check --quick --expect-gpus 8",
            .runs_on_ranks = true};
  }

  [[nodiscard]] bool fills_memory_limit() const override { return true; }

  void declare(Options& options) override {
    options.flag("--quick", is_quick_, "About 15 s, not 60");
    options.flag("--full", is_full_, "About 5 minutes, long enough for a card to heat through");
    options.integer(
        "--expect-gpus", 0, 4096, [this](Index count) { expected_gpus_ = count; },
        "Fail a node that has fewer");
    options.rendering("--report", ".html", report_, "Save a page in HTML too");
    options.positive("--timeout", silence_seconds_,
                     "Seconds without progress after which a device counts as hung (default: 60)");
    options.flag("--inject-fault", injects_fault_,
                 "Flip a bit in the device's memory in each workload, to see the check fail");
  }

  void run(Invocation& invocation) override {
    if (Parent* const parent = Parent::find()) {
      const ChildOptions orders = ChildOptions::parse(parent->orders());
      if (orders.stage == node_check::Stage::survey) return survey_as_child(invocation, *parent);
      node_check::DeviceProvider equipment;
      return node_check::serve(orders, *parent, equipment);
    }
    if (is_quick_ && is_full_) throw InputError("give --quick or --full, not both");
    if (report_) invocation.also_save(*report_, report::render_json);

    const comm::Group& ranks = invocation.ranks().all();
    node_check::Node::Options options = options_for(invocation);
    if (ranks.size() > 1) leave_launchers_binding();
    std::vector<Survey> surveys;
    for (const std::string& text : ranks.all_gather(survey(invocation, options).text())) {
      surveys.push_back(Survey::parse(text));
    }
    invocation.result()["nodes"] = node_check::nodes_of(surveys, expected_gpus_);
    check_devices(invocation, surveys, std::move(options));
  }

 private:
  [[nodiscard]] const Mode& mode() const { return is_quick_ ? quick : is_full_ ? full : usual; }

  [[nodiscard]] node_check::Node::Options options_for(Invocation& invocation) const {
    const bool wants_all = invocation.take_all_devices();
    ContextState& context = invocation.context();
    const auto& [backend, index] = context.request();
    const std::string device = index ? fmt::format("{}:{}", backend, *index) : backend;
    node_check::Node::Options options{
        .orders = {.settings = mode().settings},
        .child = {.arguments = {"check", "--quiet", "--device", wants_all ? "all" : device},
                  .deadline_seconds = 10 * (mode().usual_seconds + silence_seconds_),
                  .silence_seconds = silence_seconds_}};
    options.orders.settings.inject_fault = injects_fault_;
    if (const double limit = context.memory_limit(); std::isfinite(limit)) {
      options.orders.memory_limit = static_cast<std::size_t>(limit);
    }
    // Unless the user chose them, the survey counts the threads, ignoring the launcher's binding.
    if (const int threads = context.host().info().units; threads != default_thread_count()) {
      options.child.arguments.insert(options.child.arguments.end(),
                                     {"--threads", std::to_string(threads)});
    }
    // The fraction must keep changing, or the other ranks consider this one hung.
    invocation.progress().begin(mode().name);
    options.on_tick = [&context, clock = Stopwatch(), usual_seconds = mode().usual_seconds] {
      const double now = clock.seconds();
      context.report({"check", now / std::max(usual_seconds, now + 1)});
    };
    return options;
  }

  /// Also begins the result, and sets the threads in `options`.
  Survey survey(Invocation& invocation, node_check::Node::Options& options) const {
    ChildPlan plan = options.child;
    plan.orders = options.orders.text();
    Json found = {{"machine", nullptr}, {"threads", 1}, {"survey", Survey().text()}};
    const auto take = [&](int, const std::string& line) { found = Json::parse(line); };
    const Ending ending = supervise({&plan, 1}, {take, options.on_tick}).front();

    Survey survey = Survey::parse(found["survey"]);
    if (ending.is_clean()) {
      const Json& first = survey.devices.front();
      invocation.set_device({first["backend"], first["id"], first["name"], found["reason"]});
    } else {
      const bool is_fault = node_check::is_fault(ending);
      survey.node["verdict"] =
          name_of(is_fault ? check::Verdict::wrong : check::Verdict::not_tested);
      survey.node["problems"].push_back((is_fault ? "the devices could not be listed: " : "") +
                                        node_check::explain(ending));
    }
    options.orders.threads = found["threads"];
    invocation.result() = {{"verdict", name_of(check::Verdict::not_tested)},
                           {"headline", ""},
                           {"mode", mode().name},
                           {"injected_fault", injects_fault_},
                           {"nodes", Json::array()},
                           {"devices", Json::array()},
                           {"checks", Json::array()},
                           {"machine", found["machine"]}};
    return survey;
  }

  static void check_devices(Invocation& invocation, std::span<const Survey> surveys,
                            node_check::Node::Options options) {
    const comm::Group& ranks = invocation.ranks().all();
    Json& result = invocation.result();
    std::optional<node_check::Node> node;
    const auto publish_own = [&] {
      result["devices"] = node->devices();
      result["checks"] = node->tests();
    };
    options.on_test = [&] {
      publish_own();
      node_check::conclude(result);
      invocation.checkpoint();
    };
    node.emplace(surveys[ranks.rank()].node["host"], node_check::devices_of(ranks.rank(), surveys),
                 std::move(options));
    std::vector<std::string> parts;
    try {
      node->run();
      parts = ranks.gather(node_check::one_line(Json::array({node->devices(), node->tests()})));
    } catch (const std::exception&) {
      publish_own();
      present(invocation, /*is_whole=*/false);
      throw;
    }
    if (!invocation.ranks().leads()) return;
    node_check::join(parts, result);
    present(invocation, /*is_whole=*/true);
  }

  static void present(Invocation& invocation, bool is_whole) {
    Json& result = invocation.result();
    if (!is_whole) {
      node_check::add_problem(result["nodes"][0], check::Verdict::not_tested,
                              "the check was cut short");
    }
    const Outcome outcome = node_check::conclude(result);
    fill_in_envelope(invocation);
    const std::string verdict = result["verdict"];
    invocation.print_verdict("Verdict: ", verdict, verdict == "pass");
    invocation.print(fmt::format("{}\n{}", result["headline"].get<std::string>(),
                                 node_check::format_summary(result)));
    if (!is_whole) return;
    if (outcome.exit_status == 0 && !outcome.checked) {
      invocation.warn("every answer was right, but some rates could not be judged");
    }
    invocation.conclude(outcome);
  }

  /// The ledger, the seconds and the free memory, of the first node.
  static void fill_in_envelope(Invocation& invocation) {
    Json& result = invocation.result();
    const Json host = result["nodes"][0]["host"];
    for (const Json& test : result["checks"]) {
      if (test["host"] != host) continue;
      invocation.add_seconds(test["name"], test["seconds"]);
      for (const Json& step : test["steps"]) {
        invocation.context().ledger().add({step["name"], step["device"], step["calls"],
                                           step["seconds"], step["flops"], step["bytes"]});
      }
    }
    if (result["machine"].is_null()) return;
    for (Json& listed : result["machine"]["devices"]) {
      for (const Json& checked : result["devices"]) {
        if (checked["host"] != host || checked["id"] != listed["id"]) continue;
        listed["available_bytes"] = checked["available_bytes"];
      }
    }
  }

  bool is_quick_ = false;
  bool is_full_ = false;
  bool injects_fault_ = false;
  std::optional<Index> expected_gpus_;
  std::optional<std::string> report_;
  double silence_seconds_ = 60;
};

}  // namespace

std::unique_ptr<Command> make_check_command() {
  return std::make_unique<CheckCommand>();
}

}  // namespace yoke::cli
