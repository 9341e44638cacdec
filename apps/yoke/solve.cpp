#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "command.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "entry_options.hpp"
#include "solve_report.hpp"
#include "sparse/numeric/breakdown.hpp"
#include "sparse/numeric/solver.hpp"
#include "table_flags.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

using sparse::Breakdown;

constexpr double max_row_backward_error = 1e-10;
constexpr double max_condition = 1 / std::numeric_limits<double>::epsilon();

/// The determinant was not requested, so its repair is limited to a few seconds.
constexpr double determinant_repair_flops = 3e9;

Ordering parse_ordering(std::string_view name) {
  for (const Ordering ordering :
       {Ordering::automatic, Ordering::nd, Ordering::amd, Ordering::metis, Ordering::natural}) {
    if (ordering_names.at(static_cast<int>(ordering)) == name) return ordering;
  }
  throw InputError(
      fmt::format("--ordering is {}; it must be auto, nd, amd, metis or natural", quote(name)));
}

int parse_effort(std::string_view text) {
  const std::optional<Index> effort = parse_integer(text);
  if (effort && *effort >= 1 && *effort <= most_ordering_effort) return static_cast<int>(*effort);
  throw InputError(fmt::format("--effort is {}; it must be a whole number from 1 to {}",
                               quote(text), most_ordering_effort));
}

double parse_shift(std::string_view text) {
  if (const std::optional<double> shift = parse_real(text)) return *shift;
  throw InputError(fmt::format("--shift is {}; it must be a finite number", quote(text)));
}

bool is_stdout(const io::OutputFile& output) {
  struct stat file{};
  struct stat out{};
  return stat(output.name().c_str(), &file) == 0 && fstat(STDOUT_FILENO, &out) == 0 &&
         file.st_dev == out.st_dev && file.st_ino == out.st_ino;
}

/// Analyzes, factors, solves and verifies a system. Overwrites B with X.
template <class T>
class Solution {
 public:
  Solution(Invocation& invocation, SolveReport& report, const SolveRequest& request,
           LinearSystem& system)
      : invocation_(invocation),
        report_(report),
        request_(request),
        system_(system),
        a_{system.a.rows, system.a.cols, system.a.starts.data(), system.a.indices.data(),
           reinterpret_cast<const T*>(system.a.values.data())},
        solver_(invocation.context(), a_, request.options) {
    seconds_ = {.read = system.read_seconds, .analyze = end_phase("analyze")};
    report.analysis(solver_.analysis());
  }

  /// Throws `NumericalError` unless X is right.
  void run(std::optional<io::OutputFile>& picture) {
    if (picture) picture->write(draw_patterns(request_, system_.a, solver_.symbolic()));
    clock_ = {};
    factor();
    seconds_.factor = end_phase("factor");
    DenseMatrix& b = system_.b;
    const Accuracy accuracy =
        solver_.solve_refined(a_, {reinterpret_cast<T*>(b.values.data()), b.rows, b.cols});
    seconds_.solve = end_phase("solve");
    const Condition condition = solver_.estimate_condition(a_);
    const std::string fault = fault_in(accuracy, condition);
    const std::optional<sparse::Determinant> determinant =
        fault.empty() ? solver_.determinant(&a_, determinant_repair_flops) : std::nullopt;
    end_phase("condition");

    report_.work(seconds_, solver_.analysis().factor_flops, fault.empty());
    report_.answer(accuracy, condition);
    if (fault.empty()) report_.determinant(determinant);
    if (fault.empty() && request_.options.ldl) report_.inertia(solver_.pivots());
    report_.verdict(fault.empty());
    if (!fault.empty()) throw NumericalError(fault);
  }

 private:
  double end_phase(const char* name) {
    const double seconds = std::exchange(clock_, {}).seconds();
    invocation_.add_seconds(name, seconds);
    return seconds;
  }

  void factor() {
    try {
      solver_.factor(a_, request_.shift);
    } catch (const Breakdown& breakdown) {
      const Index column = breakdown.column() + system_.first_index;
      invocation_.result()["failing_column"] = column;
      if (breakdown.kind() == Breakdown::Kind::singular) {
        invocation_.result()["smallest_pivot_row"] = column;
      }
      report_.verdict(false);
      throw NumericalError(
          fmt::format("{}. {}", breakdown.message(system_.first_index), advice(breakdown.kind())));
    }
  }

  [[nodiscard]] const char* advice(Breakdown::Kind kind) const {
    if (request_.normal()) return "A A' is singular unless A's rows are independent; see --shift";
    if (kind == Breakdown::Kind::singular)
      return "In a structure, look there for a missing support";
    if (kind == Breakdown::Kind::not_definite) return "If it is quasi-definite, use --ldl";
    return "This matrix needs a solver that pivots";
  }

  /// Why X is wrong; empty if it is right. A NaN fails each comparison.
  static std::string fault_in(const Accuracy& accuracy, const Condition& condition) {
    if (!(condition.scaled <= max_condition)) {
      return fmt::format(
          "the matrix is numerically singular: its condition number is about {:.0e} even after "
          "scaling",
          condition.scaled);
    }
    if (std::isnan(accuracy.row_backward_error))
      return "X overflows; scale the right-hand side down";
    if (accuracy.row_backward_error <= max_row_backward_error) return "";
    return fmt::format("the backward error of a row stays at {:.2g} despite refinement",
                       accuracy.row_backward_error);
  }

  Invocation& invocation_;
  SolveReport& report_;
  const SolveRequest& request_;
  LinearSystem& system_;
  SparseView<T> a_;
  Stopwatch clock_;  ///< starts before the solver is made, and so times the analysis
  sparse::Solver<T> solver_;
  SolveReport::Seconds seconds_;
};

class SolveCommand final : public Command {
 public:
  [[nodiscard]] Description describe() const override {
    return {"solve",
            "Solve a sparse symmetric system A X = B by Cholesky, and check the answer",
            "yoke solve stiffness.mtx.gz --rhs loads.mtx -o x.npy",
            "The file for X: .npy, .csv, .tsv, or else Matrix Market",
            {".mtx", ".npy", ".csv", ".tsv"}};
  }

  void declare(Options& options) override {
    options.input(
        "matrix", "A", matrix_,
        "Matrix Market, Harwell- or Rutherford-Boeing, .npz, .npy, .tns, or gallery:NAME");
    options.input("--rhs", "B", right_hand_side_,
                  "Right-hand sides, a column each, as a table or a matrix (default: ones)");
    options.texts("--column", "COLUMN", columns_,
                  "Take this column of a table B: a name, or a number from 0");
    table_.declare(options);
    entry_options_.declare(options);
    options.text("--ordering", "NAME", ordering_, "auto (default), nd, amd, metis or natural");
    options.text("--effort", "N", effort_,
                 "Spend N times as long on nd, for a sparser factor (default: 1)");
    options.flag("--ldl", ldl_, "LDL' without pivoting, for a quasi-definite A; gives the inertia");
    options.flag("--normal", normal_, "Solve A A' X = B, for an A of any shape");
    options.text("--shift", "S", shift_, "Solve with A + S I in place of A");
    options.rendering("--spy", ".svg", spy_, "Draw the patterns of A and of its factor, as SVG");
  }

  void run(Invocation& invocation) override {
    std::optional<io::OutputFile> output = invocation.take_output();
    std::optional<io::OutputFile> picture;
    if (spy_) picture.emplace(*spy_);
    const SolveRequest request = checked_request();

    invocation.progress().begin(request.matrix);
    LinearSystem system = read_system(invocation, request);
    // If the solution goes to stdout, a report there would corrupt it.
    SolveReport report(invocation,
                       (output && is_stdout(*output)) || (picture && is_stdout(*picture)));
    report.matrix(request, system);
    if (system.a.is_complex) {
      Solution<Complex>(invocation, report, request, system).run(picture);
    } else {
      Solution<double>(invocation, report, request, system).run(picture);
    }

    if (!output) return;
    const Stopwatch writing;
    write_solution(invocation, system, *output);
    invocation.add_seconds("write", writing.seconds());
  }

 private:
  [[nodiscard]] SolveRequest checked_request() const {
    if (!matrix_) {
      throw InputError("name the matrix, as in `yoke solve A.mtx` or `yoke solve gallery:shell`");
    }
    if (!columns_.empty() && !right_hand_side_) throw InputError("--column needs --rhs");
    return {.matrix = *matrix_,
            .right_hand_side = right_hand_side_,
            .hints = entry_options_.hints(),
            .table = {table_.options(), columns_},
            .options = {.form = normal_ ? MatrixForm::normal : MatrixForm::lower,
                        .ordering = parse_ordering(ordering_.value_or("auto")),
                        .ldl = ldl_,
                        .effort = parse_effort(effort_.value_or("1"))},
            .shift = parse_shift(shift_.value_or("0"))};
  }

  std::optional<std::string> matrix_;
  std::optional<std::string> right_hand_side_;
  std::optional<std::string> ordering_;
  std::optional<std::string> effort_;
  std::optional<std::string> shift_;
  std::optional<std::string> spy_;
  std::vector<std::string> columns_;
  TableFlags table_;
  EntryOptions entry_options_;
  bool ldl_ = false;
  bool normal_ = false;
};

}  // namespace

std::unique_ptr<Command> make_solve_command() {
  return std::make_unique<SolveCommand>();
}

}  // namespace yoke::cli
