#include "yoke/bsde.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "command.hpp"
#include "core/units.hpp"
#include "io/formats/bsde_problem.hpp"
#include "io/text_file.hpp"
#include "plot/bsde.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

constexpr std::size_t max_problem_bytes = std::size_t{64} << 20;
constexpr std::size_t components_shown = 6;

Json solution_json(const BsdeSolution& solution) {
  Json result = {{"y0", solution.y0},
                 {"z0", solution.z0},
                 {"error", solution.error},
                 {"z0_error", solution.z0_error},
                 {"tolerance", solution.tolerance},
                 {"method", solution.method},
                 {"lower_bound", solution.is_lower_bound}};
  if (solution.method == "regression") {
    result["confidence_interval"] = {solution.y0 - solution.error, solution.y0 + solution.error};
  }
  return result;
}

std::string to_text(const BsdeSolution& solution) {
  const auto shown = std::span(solution.z0).first(std::min(solution.z0.size(), components_shown));
  const bool is_bound = solution.is_lower_bound;
  return fmt::format("y0     {:.11g}{}\nz0     {:.7g}{} (within {:.2g}{})\nerror  {:.2g}{}\n",
                     solution.y0, is_bound ? " (a lower bound)" : "", fmt::join(shown, " "),
                     shown.size() < solution.z0.size() ? " ..." : "",
                     std::ranges::max(solution.z0_error), is_bound ? ", for the bound" : "",
                     solution.error, is_bound ? " (of the bound: three standard errors)" : "");
}

std::string_view confirmation(const BsdeSolution& solution) {
  if (!solution.is_confirmed) return "";
  return solution.method == "regression" ? ", between a primal and a dual bound"
                                         : ", confirmed by finite differences";
}

class BsdeCommand final : public Command {
 public:
  [[nodiscard]] Description describe() const override {
    return {"bsde", "Solve a backward SDE that is given by formulas",
            "yoke bsde examples/bsde/default_risk.json"};
  }

  void declare(Options& options) override {
    options.input("problem", "PROBLEM", file_,
                  "A JSON or YAML file with the model and the formulas");
    options.positive(
        "--tolerance", options_.tolerance,
        "The absolute error to reach, or else fail (default: aim for 1e-5 of the value "
        "in one dimension, 1e-3 in more, and 1.5e-3 there with early exercise)");
    options.integer(
        "--seed", 0, std::numeric_limits<Index>::max(),
        [this](Index seed) { options_.seed = seed; }, "Which paths to draw (default: 1)");
    options.integer(
        "--steps", 1, 1 << 15, [this](Index steps) { options_.steps = static_cast<int>(steps); },
        "In one dimension, take this many time steps and do not extrapolate");
    options.rendering("--plot", ".svg", plot_,
                      "In one dimension, draw today's value and hedge as SVG");
  }

  void run(Invocation& invocation) override {
    if (!file_) throw InputError("name a problem, as in `yoke bsde problem.json`");
    std::optional<io::OutputFile> plot;
    if (plot_) plot.emplace(*plot_);
    Context& context = invocation.library_context();
    const std::string text = io::read_text(*file_, max_problem_bytes, invocation.encoding());

    const Stopwatch clock;
    BsdeSolution solution;
    try {
      const Bsde equation =
          io::parse_problem(text, file_->ends_with(".yaml") || file_->ends_with(".yml"));
      if (plot && equation.dimension > 1)
        throw InputError("--plot needs a problem of one dimension");
      solution = solve_bsde(context, equation, options_);
    } catch (const InputError& error) {
      throw InputError(*file_ + ": " + error.what());
    }
    invocation.add_seconds("solve", clock.seconds());
    report(invocation, solution, clock.seconds());
    if (plot) plot->write(plot::profile_svg(solution.profile));
  }

 private:
  static void report(Invocation& invocation, const BsdeSolution& solution, double seconds) {
    if (solution.error > solution.tolerance) {
      invocation.warn(fmt::format("the error is {:.1e}, above the default tolerance of {:.1e}",
                                  solution.error, solution.tolerance));
    }
    if (!solution.is_confirmed) {
      invocation.warn(solution.is_lower_bound
                          ? "y0 is a lower bound, and its gap to the true value is not known"
                          : "no independent method has confirmed y0");
      invocation.conclude({.checked = false});
    }
    invocation.result() = solution_json(solution);
    const DeviceChoice& device = invocation.context().last_device();
    invocation.print(fmt::format("{}Method {}{}, in {}\nRan on {}: {}\n", to_text(solution),
                                 solution.method, confirmation(solution), format_seconds(seconds),
                                 device.id, device.reason));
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
