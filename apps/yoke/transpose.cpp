#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <numeric>

#include "command.hpp"
#include "core/text.hpp"
#include "entry_options.hpp"
#include "gallery/named_input.hpp"
#include "io/entry_file.hpp"
#include "rank_report.hpp"
#include "transpose_list.hpp"
#include "verify/transposition.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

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
    return {.name = "transpose",
            .summary = "Permute the modes of a sparse matrix or tensor, and check the result",
            .example = "yoke transpose uber.tns.gz --modes 2,0,1,3 -o sorted.tns",
            .output = "The result's file: .tns, .mtx or .npz; else the input's format",
            .output_formats = {".tns", ".mtx", ".npz"},
            .output_role = OutputRole::in_place,
            .runs_on_ranks = true};
  }

  void declare(Options& options) override {
    options.input("input", "IN", input_,
                  "FROSTT .tns, Matrix Market, Boeing, .npz, .npy, or gallery:NAME");
    options.text("--modes", "A,B,...", modes_,
                 "The input's modes in their new order, counted from 0 (default: reversed)");
    options.flag("--conjugate", conjugate_, "Conjugate complex values");
    entry_options_.declare(options);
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
    const io::EntryHints hints = entry_options_.hints();
    const bool is_alone = invocation.ranks().all().size() == 1;
    if (split_ && !is_alone) throw InputError("--split is for one process; a rank has one device");
    if (split_) invocation.set_gpu_share(parse_share(*split_));
    // A rank's context is created only after its binding, which depends on the input.
    Context* const alone = is_alone ? &invocation.library_context() : nullptr;
    const io::ReadOptions options = invocation.file_options();

    invocation.progress().begin(*input_);
    const Stopwatch reading;
    io::Job read_job(*input_, "read", options);
    io::EntryFile file = io::read_all_entries(options, hints, read_job);
    invocation.add_seconds("read", reading.seconds());
    const std::vector<int> modes = permutation(given_modes, file.list.order());
    if (!file.is_rewritable || format.value_or(file.format) != file.format) {
      require_input_kept(output->name(), *input_, "a file of another kind");
    }
    file.format = format.value_or(file.format);
    const io::Job write_job(output->name(), "write", options);
    io::adapt_to(file.format, file.list, write_job);

    invocation.result() = {{"input_shape", file.list.shape},
                           {"modes", modes},
                           {"entries", file.list.entries()},
                           {"type", file.list.type.name()}};
    transpose_and_check(invocation, alone, modes, file);
    const Stopwatch writing;
    output->write(io::encode_entries(file, write_job), options);
    invocation.add_seconds("write", writing.seconds());
    report(invocation, modes, file.list, *output);
  }

 private:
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
  EntryOptions entry_options_;
  std::optional<std::string> split_;
  bool conjugate_ = false;
};

}  // namespace

std::unique_ptr<Command> make_transpose_command() {
  return std::make_unique<TransposeCommand>();
}

}  // namespace yoke::cli
