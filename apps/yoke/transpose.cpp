#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <numeric>

#include "command.hpp"
#include "core/text.hpp"
#include "gallery/named_input.hpp"
#include "io/entry_file.hpp"
#include "io/formats/entry_text.hpp"
#include "rank_report.hpp"
#include "transpose_list.hpp"
#include "verify/transposition.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

/// Integers between separators, as in the `example`; none if the option was not given.
std::vector<Index> parse_list(std::string_view option, const std::optional<std::string>& given,
                              char separator, std::string_view example) {
  std::vector<Index> numbers;
  if (!given) return numbers;
  const std::string text = lower_case(*given);
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    const std::optional<Index> number = io::parse_index(text.substr(start, end - start));
    if (!number) {
      throw InputError(fmt::format("{} is {}; it must be like {}", option, quote(*given), example));
    }
    numbers.push_back(*number);
    start = end + 1;
  }
  return numbers;
}

/// `given`, if it is a permutation of the modes; if it is empty, their reversal.
std::vector<int> permutation(const std::vector<Index>& given, int order) {
  std::vector<int> reversal(order);
  std::iota(reversal.rbegin(), reversal.rend(), 0);
  if (given.empty()) return reversal;
  if (std::ranges::is_permutation(given, reversal)) return {given.begin(), given.end()};
  throw InputError(
      fmt::format("--modes is {}; the input has order {}, so it must list each of 0 to {} once",
                  fmt::join(given, ","), order, order - 1));
}

/// Runs `work` as a phase of the command, and passes on the warnings of its `job`, on failure too.
template <class Work>
void run_phase(Invocation& invocation, const char* name, io::Job& job, Work work) {
  const auto warn = [&] {
    for (const std::string& warning : job.take_warnings()) invocation.warn(warning);
  };
  const Stopwatch clock;
  try {
    work();
  } catch (const Error&) {
    warn();
    throw;
  }
  warn();
  invocation.add_seconds(name, clock.seconds());
}

double parse_share(const std::string& text) {
  double share = -1;
  const char* const last = text.data() + text.size();
  if (std::from_chars(text.data(), last, share).ptr == last && share >= 0 && share <= 1)
    return share;
  throw InputError(
      fmt::format("--split is {}; it must be a number from 0 to 1, such as 0.5", quote(text)));
}

class TransposeCommand final : public Command {
 public:
  [[nodiscard]] Description describe() const override {
    return {
        .name = "transpose",
        .summary = "Permute the modes of a sparse matrix or tensor, and check the result",
        .example = "yoke transpose uber.tns.gz --modes 2,0,1,3 -o sorted.tns",
        .output =
            "The result's file: .tns or .mtx, either with .gz, or .npz; else the input's format",
        .output_role = OutputRole::in_place,
        .runs_on_ranks = true};
  }

  void declare(Options& options) override {
    options.input("input", "IN", input_, "FROSTT .tns, Matrix Market, SciPy .npz, or gallery:NAME");
    options.text("--modes", "A,B,...", modes_,
                 "The input's modes in their new order, counted from 0 (default: reversed)");
    options.flag("--conjugate", conjugate_, "Conjugate complex values");
    options.text(
        "--base", "0|1", base_,
        "What a .tns counts from, or a list for its modes (default: 1, unless it has a 0)");
    options.text("--shape", "AxBxC", shape_,
                 "The shape of a .tns (default: its header's, or its greatest coordinates)");
    options.text("--split", "SHARE", split_,
                 "The GPU's share of the entries, from 0 to 1; the CPU sorts the rest meanwhile");
  }

  void run(Invocation& invocation) override {
    if (!invocation.ranks().leads()) {
      transposed_on_ranks(invocation, {}, {}, false);
      return;
    }
    std::optional<io::OutputFile> output = invocation.take_output();
    if (!input_ || !output) {
      throw InputError("name the input and the output, as in `yoke transpose a.mtx -o at.mtx`");
    }
    const std::optional<io::EntryFormat> format = io::entry_format(output->name());
    const std::vector<Index> given_modes = parse_list("--modes", modes_, ',', "2,0,1");
    const io::TnsHints hints = checked_hints();
    const bool is_alone = invocation.ranks().all().size() == 1;
    if (split_ && !is_alone) throw InputError("--split is for one process; a rank has one device");
    if (split_) invocation.set_gpu_share(parse_share(*split_));
    // A rank's context is created only after its binding, which depends on the input.
    Context* const alone = is_alone ? &invocation.library_context() : nullptr;
    const io::ReadOptions options = invocation.file_options();

    invocation.progress().begin(*input_);
    io::EntryFile file;
    io::Job reading(*input_, "read", options);
    run_phase(invocation, "read", reading,
              [&] { file = io::read_entries(hints, options, reading); });
    const std::vector<int> modes = permutation(given_modes, file.list.order());
    file.format = format.value_or(file.format);
    io::Job writing(output->name(), "write", options);
    io::adapt_to(file.format, file.list, writing);

    invocation.result() = {{"input_shape", file.list.shape},
                           {"modes", modes},
                           {"entries", file.list.entries()},
                           {"type", file.list.type.name()}};
    transpose_and_check(invocation, alone, modes, file);
    run_phase(invocation, "write", writing,
              [&] { output->write(io::encode_entries(file, writing)); });
    report(invocation, modes, file.list, *output);
  }

 private:
  [[nodiscard]] io::TnsHints checked_hints() const {
    io::TnsHints hints{.bases = parse_list("--base", base_, ',', "0, 1 or 1,1,0"),
                       .shape = parse_list("--shape", shape_, 'x', "100x80x60")};
    if (base_ && std::ranges::max(hints.bases) > 1) {
      throw InputError(fmt::format("--base is {}; a mode counts from 0 or 1", quote(*base_)));
    }
    return hints;
  }

  /// Sorting a matrix by columns is the same as sorting its transpose by rows.
  void transpose_and_check(Invocation& invocation, Context* alone, std::vector<int> modes,
                           io::EntryFile& file) const {
    if (file.is_by_columns()) std::ranges::reverse(modes);
    const Stopwatch transposing;
    io::EntryList result = alone != nullptr
                               ? transposed(*alone, file.list, modes, conjugate_)
                               : transposed_on_ranks(invocation, file.list, modes, conjugate_);
    invocation.add_seconds("transpose", transposing.seconds());

    const Stopwatch checking;
    const io::ReadOptions options = invocation.file_options();
    const std::string fault = verify::transposition_fault(file.list, modes, conjugate_, result,
                                                          io::Job(*input_, "check", options));
    if (!fault.empty()) {
      invocation.result()["verified"] = false;
      throw NumericalError("the transposition failed its check, and was not written: " + fault);
    }
    invocation.result()["verified"] = true;
    invocation.add_seconds("check", checking.seconds());

    if (file.is_by_columns()) {
      std::ranges::reverse(result.shape);
      std::ranges::reverse(result.coordinates);
    }
    file.list = std::move(result);
  }

  static void report(Invocation& invocation, const std::vector<int>& modes,
                     const io::EntryList& list, const io::OutputFile& output) {
    invocation.result().update({{"shape", list.shape}, {"file", output.name()}});
    // An output that is not a regular file may be stdout, where a summary would corrupt the tensor.
    if (!output.replaceable()) return;
    invocation.print(fmt::format("Wrote {}: modes {}, shape {}, {} entries ({})\n{}", output.name(),
                                 fmt::join(modes, ","), fmt::join(list.shape, "x"), list.entries(),
                                 list.type.name(), where_it_ran(invocation)));
    invocation.print_verdict("Verdict: ", "pass", true);
  }

  std::optional<std::string> input_;
  std::optional<std::string> modes_;
  std::optional<std::string> base_;
  std::optional<std::string> shape_;
  std::optional<std::string> split_;
  bool conjugate_ = false;
};

}  // namespace

std::unique_ptr<Command> make_transpose_command() {
  return std::make_unique<TransposeCommand>();
}

}  // namespace yoke::cli
