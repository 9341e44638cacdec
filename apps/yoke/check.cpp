#include "check/check.hpp"

#include <fmt/format.h>

#include "check/spectrum.hpp"
#include "command.hpp"
#include "core/units.hpp"
#include "machine.hpp"

namespace yoke::cli {
namespace {

/// A wrong answer gets no rate.
Json to_json(const check::Measurement& line, const std::string& device) {
  const bool has_share = line.verified && line.share;
  return {{"name", line.name},
          {"device", device},
          {"verified", line.verified},
          {"value", line.verified ? Json(line.per_second / 1e9) : Json()},
          {"unit", 'G' + line.unit},
          {"share", has_share ? Json(*line.share) : Json()},
          {"ceiling", has_share ? Json(line.ceiling) : Json()},
          {"seconds", line.seconds},
          {"detail", line.detail}};
}

void report(Invocation& invocation, const check::Measurement& line, const std::string& device) {
  invocation.result()["checks"].push_back(to_json(line, device));
  invocation.add_seconds(line.name, line.seconds);
  const std::string rate = line.verified ? format_rate(line.per_second, line.unit) : "-";
  std::string share = line.verified && line.is_ceiling ? "the ceiling" : "";
  if (line.verified && line.share) {
    share = fmt::format("{:.0f}% of {}", 100 * *line.share, line.ceiling);
  }
  invocation.print_verdict(
      fmt::format("  {:<9}{:>13}   {:<15}{:<30}", line.name, rate, share, line.detail),
      line.verified ? "verified" : "FAILED", line.verified);
  if (!line.verified) {
    invocation.conclude({Outcome::wrong_answer, fmt::format("{} gave a wrong answer on {} ({})",
                                                            line.name, device, line.detail)});
  }
  invocation.checkpoint();
}

class CheckCommand final : public Command {
 public:
  [[nodiscard]] Description describe() const override {
    return {"check", "Measure this machine's ceilings, and run verified work against them",
            "yoke check --device all"};
  }

  void declare(Options& options) override {
    options.flag("--inject-fault", settings_.inject_fault,
                 "Corrupt one entry in each workload, to see the check fail");
  }

  void run(Invocation& invocation) override {
    const bool with_cpu = invocation.take_all_devices();
    ContextState& context = invocation.context();
    const Json machine = show_machine(invocation);
    const std::vector<check::Target> targets = check::targets(context, with_cpu);
    invocation.result() = {{"machine", machine}, {"checks", Json::array()}};

    bool all_verified = true;
    for (const check::Target& target : targets) {
      const std::string id = target.device.id();
      device::Device& device = context.use(target.device, target.reason);
      invocation.print(fmt::format("\nOn {}, {}:\n", id, target.device.name));
      invocation.progress().begin(id);
      const auto take = [&](const check::Measurement& line) {
        all_verified = all_verified && line.verified;
        report(invocation, line, id);
      };
      check::run(context, device, settings_, take);
      take(check::run_transposition(context, device, settings_));
      take(check::run_fft(context, device, settings_));
      take(check::run_pricing(context, device, settings_));
    }
    context.use(targets.front().device, targets.front().reason);  // the `device` of the JSON
    invocation.print_verdict("\nVerdict: ", all_verified ? "pass" : "FAILED", all_verified);
  }

 private:
  check::Settings settings_;
};

}  // namespace

std::unique_ptr<Command> make_check_command() {
  return std::make_unique<CheckCommand>();
}

}  // namespace yoke::cli
