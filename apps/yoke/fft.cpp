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
#include "io/unpack.hpp"
#include "plot/spectrum.hpp"
#include "table_flags.hpp"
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

/// The bin at half the sample rate is real, so a last bin that is not belongs to an odd length.
bool may_be_of_even_length(const io::Signal& bins, int axis) {
  const Index count = bins.shape[axis];
  const Index step =
      std::accumulate(bins.shape.begin() + axis + 1, bins.shape.end(), Index{1}, std::multiplies());
  double imaginary = 0;  // in several dimensions only the sum of those bins is real
  double greatest = 0;
  for (Index k = 0; k < bins.samples() && bins.is_complex; ++k) {
    if (k / step % count == count - 1) imaginary += bins.values[2 * k + 1];
    greatest = std::max({greatest, std::abs(bins.values[2 * k]), std::abs(bins.values[2 * k + 1])});
  }
  const double rounding = bins.is_single_precision ? 1e-4 : 1e-8;
  return !(std::abs(imaginary) > rounding * greatest);
}

/// Of the first `count` bins, in NumPy's order: those of a whole spectrum's upper half are
/// negative.
std::vector<double> frequencies(Index count, Index length, double sample_rate, bool is_half) {
  std::vector<double> hertz(count);
  for (Index k = 0; k < count; ++k) {
    const Index cycles = is_half || 2 * k < length ? k : k - length;
    hertz[k] = static_cast<double>(cycles) * sample_rate / static_cast<double>(length);
  }
  return hertz;
}

/// The frequency of the greatest bin of any channel, leaving aside the mean.
double peak_frequency(const io::Signal& bins, std::span<const double> hertz) {
  const Index channels = bins.samples() / bins.shape[0];
  const auto power = [&](Index k) {
    return std::norm(std::complex(bins.values[2 * k], bins.values[2 * k + 1]));
  };
  Index peak = bins.samples() - 1;
  for (Index k = channels; k < bins.samples(); ++k) peak = power(k) > power(peak) ? k : peak;
  return std::abs(hertz[peak / channels]);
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
    options.input("input", "IN", input_, "NumPy .npy, WAV, or a table of text or CSV");
    options.flag("--inverse", inverse_, "From a spectrum to its signal");
    options.flag("--real", real_,
                 "The signal is real, and the spectrum has N/2+1 bins on the last axis");
    options.text("--axes", "A,B,...", axes_,
                 "The axes to transform, counted from 0 (default: all, or a sound's time)");
    options.integer(
        "--length", 1, Index{1} << 40, [this](Index n) { length_ = n; },
        "The signal's length on the last of the axes; the input is cut or padded to fit");
    options.text("--norm", "NORM", norm_, "backward (default), ortho or forward, as in NumPy");
    options.texts("--column", "COLUMN", reading_.columns,
                  "Read this column of a table or channel of a sound: a name, or a number from 0");
    options.flag("--complex", reading_.are_pairs,
                 "A table's columns are real and imaginary parts in turn");
    table_.declare(options);
    options.rendering("--plot", ".svg", plot_, "Draw the spectrum as SVG");
  }

  void run(Invocation& invocation) override {
    std::optional<io::OutputFile> file = invocation.take_output();
    if (!input_ || (!file && !plot_)) {
      throw InputError("name the input and the output, as in `yoke fft x.npy -o spectrum.npy`");
    }
    reading_.table = table_.options();
    std::optional<io::OutputFile> plot;
    if (plot_) plot.emplace(*plot_);
    verify::Fourier fourier{.layout = {.axes = parse_axes(axes_)},
                            .norm = parse_norm(norm_.value_or("backward"))};
    const io::ReadOptions options = invocation.file_options();
    const io::SignalFile source = read(invocation, fourier, io::Job(*input_, "read", options));
    const io::Signal& input = source.signal;
    // Only a whole .npy can be had back from its transform; a table or a sound holds more.
    if (file && (source.first_line || source.sample_rate || length_)) {
      require_input_kept(file->name(), *input_, "a transform of its samples");
    }

    const Stopwatch transforming;
    Context& context = invocation.library_context();
    const io::Signal output = input.is_single_precision
                                  ? transformed<float>(context, fourier, input)
                                  : transformed<double>(context, fourier, input);
    invocation.add_seconds("fft", transforming.seconds());
    invocation.result().update(
        {{"axes", fourier.layout.axes}, {"shape", output.shape}, {"type", type_of(output)}});
    const bool is_checked = check_result(invocation, fourier, input, output);

    const int last = fourier.layout.axes.back();
    const Index length = fourier.layout.shape[last];
    const bool is_in_hertz =
        source.sample_rate && !inverse_ && fourier.layout.axes == std::vector{0};
    const std::optional<double> sample_rate = is_in_hertz ? source.sample_rate : std::nullopt;
    std::vector<double> hertz;
    if (sample_rate) {
      hertz = frequencies(output.shape[0], length, *sample_rate, real_);
      invocation.result().update({{"bin_hz", *sample_rate / static_cast<double>(length)},
                                  {"peak_hz", peak_frequency(output, hertz)}});
    }

    const Stopwatch writing;
    if (file) {
      file->write(io::write_signal(output, io::signal_format(file->name()).value_or(source.format),
                                   io::Job(file->name(), "write", options), hertz),
                  options);
      invocation.result()["file"] = file->name();
    }
    if (plot) plot->write(plot::spectrum_svg(inverse_ ? input : output, last, length, sample_rate));
    invocation.add_seconds("write", writing.seconds());
    // An output that is not a regular file may be stdout, where a summary would corrupt the data.
    if ((file && !file->replaceable()) || (plot && !plot->replaceable())) return;
    describe_input(invocation);
    summarize(invocation, file ? file->name() : plot->name(), fourier, output, is_checked);
  }

 private:
  /// The input, at the length that the transform takes. Completes `fourier`.
  io::SignalFile read(Invocation& invocation, verify::Fourier& fourier, const io::Job& job) const {
    invocation.progress().begin(*input_);
    const Stopwatch clock;
    io::SignalFile file = io::read_signal(*io::open_unpacked(*input_, job), reading_, job);
    io::Signal& signal = file.signal;
    invocation.add_seconds("read", clock.seconds());
    if (file.may_be_series && !axes_) {
      job.reject(fmt::format(
          "its {} columns may be separate series, such as time and value; pick one as in --column "
          "1, take each by itself with --axes 0, or all as one array with --axes 0,1",
          signal.shape[1]));
    }
    if (file.sample_rate && !axes_) fourier.layout.axes = {0};
    invocation.result() = {{"input_shape", signal.shape}, {"samples", signal.samples()}};
    if (file.first_line) invocation.result()["first_line"] = *file.first_line;
    if (file.sample_rate) invocation.result()["sample_rate_hz"] = *file.sample_rate;
    if (real_ && !inverse_ && signal.is_complex)
      job.reject("it is complex, but --real needs a real signal");

    fourier.kind = real_ ? (inverse_ ? FftKind::real_inverse : FftKind::real_forward)
                         : (inverse_ ? FftKind::inverse : FftKind::forward);
    fourier.layout = {signal.shape, fft::checked_axes(fourier.layout.axes, signal.shape)};
    const int last = fourier.layout.axes.back();
    const bool has_half = fourier.kind == FftKind::real_inverse;
    Index& n = fourier.layout.shape[last];
    if (has_half && !length_ && n > 1 && !may_be_of_even_length(signal, last)) {
      job.reject(
          fmt::format("its last bin is not real, as it would be for a signal of {} samples; "
                      "say --length {} if the signal had that many",
                      2 * n - 2, 2 * n - 1));
    }
    n = length_.value_or(has_half ? 2 * (n - 1) : n);
    if (n == 0) job.reject("one bin does not tell the signal's length; give --length");
    const Index needed = has_half ? fft::half_spectrum(n) : n;
    if (needed != signal.shape[last]) signal = io::resized(signal, last, needed, job);
    return file;
  }

  /// What was read, and for a sound what it holds.
  void describe_input(Invocation& invocation) const {
    const Json& result = invocation.result();
    const auto shape = result["input_shape"].get<std::vector<Index>>();
    std::string text = fmt::format("Read {}: {} samples", *input_, fmt::join(shape, "x"));
    if (result.contains("first_line")) text += ", from line " + result["first_line"].dump();
    if (result.contains("sample_rate_hz")) {
      text += fmt::format(" at {:g} Hz", result["sample_rate_hz"].get<double>());
    }
    if (result.contains("peak_hz")) {
      text += fmt::format("\nPeak at {:g} Hz, with a bin every {:g} Hz",
                          result["peak_hz"].get<double>(), result["bin_hz"].get<double>());
    }
    invocation.print(text + '\n');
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
  TableFlags table_;
  io::ColumnOptions reading_;
  bool inverse_ = false;
  bool real_ = false;
};

}  // namespace

std::unique_ptr<Command> make_fft_command() {
  return std::make_unique<FftCommand>();
}

}  // namespace yoke::cli
