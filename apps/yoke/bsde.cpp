#include "yoke/bsde.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "bsde/files/plot.hpp"
#include "cli/problem_file.hpp"
#include "command.hpp"
#include "core/units.hpp"
#include "io/text_file.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

constexpr std::size_t most_problem_bytes = std::size_t{64} << 20;
constexpr std::size_t components_shown = 6;

class BsdeCommand final : public Command {
 public:
  [[nodiscard]] Description describe() const override {
    return {"bsde", "Solve a backward SDE that is given by formulas",
            "yoke bsde examples/bsde/default_risk.json"};
  }

  void declare(Options& options) override {
    options.input("problem", "PROBLEM", file_, "A JSON file with the model and the formulas");
    options.positive("--tolerance", options_.tolerance,
                     "The absolute error to aim for (default: 1e-5 of the value in one dimension, "
                     "1e-3 in more)");
    options.integer(
        "--seed", 0, std::numeric_limits<Index>::max(),
        [this](Index seed) { options_.seed = seed; }, "Which paths to draw (default: 1)");
    options.integer(
        "--steps", 1, 1 << 15, [this](Index steps) { options_.steps = static_cast<int>(steps); },
        "In one dimension, take this many time steps and do not extrapolate");
    options.rendering("--plot", plot_, "In one dimension, draw today's value and hedge as SVG");
  }

  void run(Invocation& invocation) override {
    if (!file_) throw InputError("name a problem, as in `yoke bsde problem.json`");
    std::optional<io::OutputFile> plot;
    if (plot_) plot.emplace(*plot_);
    Context& context = invocation.library_context();
    const std::string text = io::read_text(*file_, most_problem_bytes);

    const Stopwatch clock;
    BsdeSolution solution;
    try {
      const Bsde equation = parse_problem(text);
      if (plot && equation.dimension > 1)
        throw InputError("--plot needs a problem of one dimension");
      solution = solve_bsde(context, equation, options_);
    } catch (const InputError& error) {
      throw InputError(*file_ + ": " + error.what());
    }
    invocation.add_seconds("solve", clock.seconds());
    report(invocation, solution, clock.seconds());
    if (plot) plot->write(bsde::profile_svg(solution.profile));
  }

 private:
  static void report(Invocation& invocation, const BsdeSolution& solution, double seconds) {
    const bool is_estimated = std::isfinite(solution.error);
    if (!is_estimated) {
      invocation.warn("with --steps the error is not estimated");
      invocation.conclude({.checked = false});
    } else if (solution.error > solution.tolerance) {
      invocation.warn(fmt::format("the error is about {:.1e}, above the tolerance of {:.1e}",
                                  solution.error, solution.tolerance));
    }
    invocation.result() = {{"y0", solution.y0},         {"z0", solution.z0},
                           {"error", solution.error},   {"tolerance", solution.tolerance},
                           {"method", solution.method}, {"lower_bound", solution.is_lower_bound}};
    if (solution.is_lower_bound) {
      invocation.result()["confidence_interval"] = {solution.y0 - solution.error,
                                                    solution.y0 + solution.error};
    }

    const auto shown = std::span(solution.z0).first(std::min(solution.z0.size(), components_shown));
    const DeviceChoice& device = invocation.context().last_device();
    invocation.print(fmt::format("y0     {:.9g}{}\nz0     {:.7g}{}\n", solution.y0,
                                 solution.is_lower_bound ? " (a lower bound)" : "",
                                 fmt::join(shown, " "),
                                 shown.size() < solution.z0.size() ? " ..." : ""));
    if (is_estimated) {
      invocation.print(
          fmt::format("error  {:.2g}{}\n", solution.error,
                      solution.is_lower_bound ? " (of the bound, at 95% confidence)" : ""));
    }
    invocation.print(fmt::format("Method {}, in {}\nRan on {}: {}\n", solution.method,
                                 format_seconds(seconds), device.id, device.reason));
  }

  std::optional<std::string> file_;
  std::optional<std::string> plot_;
  BsdeOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_bsde_command() {
  return std::make_unique<BsdeCommand>();
}

}  // namespace yoke::cli
