#include "yoke/fft.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "command.hpp"
#include "core/numbers.hpp"
#include "core/pages.hpp"
#include "core/text.hpp"
#include "fft/layout.hpp"
#include "fft/strided.hpp"
#include "plot/spectrum.hpp"
#include "verify/spectrum.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

std::vector<int> parse_axes(const std::optional<std::string>& given) {
  std::vector<int> axes;
  for (std::size_t start = 0; given && start <= given->size();) {
    const std::size_t end = std::min(given->find(',', start), given->size());
    const std::optional<Index> axis = parse_integer(given->substr(start, end - start));
    if (!axis || std::abs(*axis) > std::numeric_limits<int>::max()) {
      throw InputError(fmt::format("--axes is {}; it must be like 0,1 or -1", quote(*given)));
    }
    axes.push_back(static_cast<int>(*axis));
    start = end + 1;
  }
  return axes;
}

FftNorm parse_norm(const std::string& given) {
  if (given == "backward") return FftNorm::backward;
  if (given == "ortho") return FftNorm::ortho;
  if (given == "forward") return FftNorm::forward;
  throw InputError(
      fmt::format("--norm is {}; it must be backward, ortho or forward", quote(given)));
}

bool is_finite(const io::Signal& signal) {
  return std::ranges::all_of(signal.values, [](double value) { return std::isfinite(value); });
}

std::string type_of(const io::Signal& signal) {
  return fmt::format("{}{}", signal.is_complex ? "complex" : "float",
                     (signal.is_single_precision ? 32 : 64) * signal.width());
}

/// In the precision T. Real samples get imaginary parts of 0 where the kind takes complex ones.
template <class T>
io::Signal transformed(Context& context, const verify::Fourier& fourier, const io::Signal& input) {
  const FftPlan plan(fourier.kind, fourier.layout, fourier.norm);
  io::Signal output{plan.output_shape(), fourier.kind != FftKind::real_inverse,
                    input.is_single_precision};
  const Index spread = input.is_complex || fourier.kind == FftKind::real_forward ? 1 : 2;
  const Index from_reals = std::ssize(input.values) * spread;
  const Index to_reals =
      std::accumulate(output.shape.begin(), output.shape.end(), output.width(), std::multiplies());
  ContextState& state = context.state();
  state.require_host_memory(real_product(from_reals + to_reals, sizeof(double)), "the result");
  const int threads = state.host().info().units;
  std::vector<T> from = large_vector<T>(from_reals, threads);
  std::vector<T> to = large_vector<T>(to_reals, threads);
  for (Index k = 0; k < std::ssize(input.values); ++k)
    from[k * spread] = static_cast<T>(input.values[k]);

  const auto as_complex = [](std::vector<T>& reals) {
    return reinterpret_cast<std::complex<T>*>(reals.data());
  };
  if (fourier.kind == FftKind::real_forward) {
    plan.execute(context, from.data(), as_complex(to));
  } else if (fourier.kind == FftKind::real_inverse) {
    plan.execute(context, as_complex(from), to.data());
  } else {
    plan.execute(context, as_complex(from), as_complex(to));
  }
  from = std::vector<T>();
  output.values.assign(to.begin(), to.end());
  return output;
}

/// Returns whether a check applied. Throws `NumericalError` if it failed.
bool check_result(Invocation& invocation, const verify::Fourier& fourier, const io::Signal& input,
                  const io::Signal& output) {
  if (!is_finite(input)) {
    invocation.warn("the input holds NaN or infinity, so the result does too, and was not checked");
    invocation.conclude({.checked = false});
    return false;
  }
  invocation.result()["verified"] = false;
  if (!is_finite(output)) {
    throw NumericalError(fmt::format(
        "the result is too large for {}, and was not written; scale the input", type_of(output)));
  }
  const Stopwatch clock;
  const verify::BinCheck check = verify::check_bins(invocation.context(), fourier, input, output);
  invocation.add_seconds("check", clock.seconds());
  invocation.result().update(
      {{"verified", check.passed()}, {"checked_bins", check.bins}, {"error", check.error}});
  if (check.passed()) return true;
  throw NumericalError(fmt::format(
      "the transform failed its check, and was not written: a bin is off by {:.2g} of the norm",
      check.error));
}

class FftCommand final : public Command {
 public:
  [[nodiscard]] Description describe() const override {
    return {"fft",
            "Take the Fourier transform of an array, and check the result",
            "yoke fft signal.csv --real -o spectrum.npy --plot spectrum.svg",
            "The result's file: .npy, .csv or .txt; else the input's format",
            {".npy", ".csv", ".txt"},
            OutputRole::in_place};
  }

  void declare(Options& options) override {
    options.input("input", "IN", input_, "NumPy .npy, or columns of text or CSV");
    options.flag("--inverse", inverse_, "From a spectrum to its signal");
    options.flag("--real", real_,
                 "The signal is real, and the spectrum has N/2+1 bins on the last axis");
    options.text("--axes", "A,B,...", axes_,
                 "The axes to transform, counted from 0 (default: all)");
    options.integer(
        "--length", 1, Index{1} << 40, [this](Index n) { length_ = n; },
        "The signal's length on the last of the axes; the input is cut or padded to fit");
    options.text("--norm", "NORM", norm_, "backward (default), ortho or forward, as in NumPy");
    options.integer(
        "--column", 0, 1 << 20, [this](Index c) { hints_.column = c; },
        "Read only this column of a text, counted from 0");
    options.flag("--complex", hints_.are_pairs,
                 "A text's columns are real and imaginary parts in turn");
    options.rendering("--plot", ".svg", plot_, "Draw the spectrum as SVG");
  }

  void run(Invocation& invocation) override {
    std::optional<io::OutputFile> file = invocation.take_output();
    if (!input_ || (!file && !plot_)) {
      throw InputError("name the input and the output, as in `yoke fft x.npy -o spectrum.npy`");
    }
    std::optional<io::OutputFile> plot;
    if (plot_) plot.emplace(*plot_);
    verify::Fourier fourier{.layout = {.axes = parse_axes(axes_)},
                            .norm = parse_norm(norm_.value_or("backward"))};
    const io::ReadOptions options = invocation.file_options();
    const auto [input, format] = read(invocation, fourier, io::Job(*input_, "read", options));

    const Stopwatch transforming;
    Context& context = invocation.library_context();
    const io::Signal output = input.is_single_precision
                                  ? transformed<float>(context, fourier, input)
                                  : transformed<double>(context, fourier, input);
    invocation.add_seconds("fft", transforming.seconds());
    invocation.result().update(
        {{"axes", fourier.layout.axes}, {"shape", output.shape}, {"type", type_of(output)}});
    const bool is_checked = check_result(invocation, fourier, input, output);

    const Stopwatch writing;
    if (file) {
      file->write(io::write_signal(output, io::signal_format(file->name()).value_or(format),
                                   io::Job(file->name(), "write", options)));
      invocation.result()["file"] = file->name();
    }
    const int last = fourier.layout.axes.back();
    if (plot)
      plot->write(plot::spectrum_svg(inverse_ ? input : output, last, fourier.layout.shape[last]));
    invocation.add_seconds("write", writing.seconds());
    // An output that is not a regular file may be stdout, where a summary would corrupt the data.
    if ((file && !file->replaceable()) || (plot && !plot->replaceable())) return;
    summarize(invocation, file ? file->name() : plot->name(), fourier, output, is_checked);
  }

 private:
  /// The input, at the length that the transform takes. Completes `fourier`.
  io::SignalFile read(Invocation& invocation, verify::Fourier& fourier, const io::Job& job) const {
    invocation.progress().begin(*input_);
    const Stopwatch clock;
    io::FileInput stream(*input_, job);
    io::SignalFile file = io::read_signal(stream, hints_, job);
    io::Signal& signal = file.signal;
    invocation.add_seconds("read", clock.seconds());
    invocation.result() = {{"input_shape", signal.shape}};
    if (file.format != io::SignalFormat::npy && signal.shape.size() == 2 && !axes_) {
      invocation.warn(
          fmt::format("{} has {} columns, and is transformed along both axes; --axes 0 "
                      "takes each column by itself, and --column picks one",
                      *input_, signal.shape[1]));
    }
    if (real_ && !inverse_ && signal.is_complex)
      job.reject("it is complex, but --real needs a real signal");

    fourier.kind = real_ ? (inverse_ ? FftKind::real_inverse : FftKind::real_forward)
                         : (inverse_ ? FftKind::inverse : FftKind::forward);
    fourier.layout = {signal.shape, fft::checked_axes(fourier.layout.axes, signal.shape)};
    const int last = fourier.layout.axes.back();
    const bool has_half = fourier.kind == FftKind::real_inverse;
    Index& n = fourier.layout.shape[last];
    n = length_.value_or(has_half ? 2 * (n - 1) : n);
    if (n == 0) job.reject("one bin does not tell the signal's length; give --length");
    const Index needed = has_half ? fft::half_spectrum(n) : n;
    if (needed != signal.shape[last]) signal = io::resized(signal, last, needed, job);
    return file;
  }

  static void summarize(Invocation& invocation, const std::string& name,
                        const verify::Fourier& fourier, const io::Signal& output, bool is_checked) {
    const DeviceChoice& device = invocation.context().last_device();
    invocation.print(fmt::format("Wrote {}: shape {} ({}), transformed along {}\n", name,
                                 fmt::join(output.shape, "x"), type_of(output),
                                 fmt::join(fourier.layout.axes, ",")));
    for (const Step& step : invocation.context().ledger().steps()) {
      if (!step.name.starts_with("fft")) continue;
      invocation.print(fmt::format("Ran {} on {}: {}\n", step.name, device.id, device.reason));
    }
    if (!is_checked) return invocation.print("Verdict: unchecked\n");
    invocation.print_verdict("Verdict: ", "pass", true);
  }

  std::optional<std::string> input_;
  std::optional<std::string> axes_;
  std::optional<std::string> norm_;
  std::optional<std::string> plot_;
  std::optional<Index> length_;
  io::ColumnHints hints_;
  bool inverse_ = false;
  bool real_ = false;
};

}  // namespace

std::unique_ptr<Command> make_fft_command() {
  return std::make_unique<FftCommand>();
}

}  // namespace yoke::cli
