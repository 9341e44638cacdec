#include "fft/cpu/engine.hpp"

#include <limits>

#include "device/task_device.hpp"
#include "fft/cpu/lengths.hpp"
#include "fft/cpu/planner.hpp"

namespace yoke::fft::cpu {
namespace {

Dimensions in_reals(Dimensions dimensions, const Problem& problem) {
  for (Dimension& dimension : dimensions) {
    dimension.input_stride *= problem.has_complex_input() ? 2 : 1;
    dimension.output_stride *= problem.has_complex_output() ? 2 : 1;
  }
  return dimensions;
}

template <class T>
Program<T> plan(const Setting<T>& setting, const Problem& problem) {
  const Dimensions axes = in_reals(problem.axes, problem);
  const Dimensions batch = in_reals(problem.batch, problem);
  if (problem.kind == Kind::complex) return plan_complex(setting, axes, batch);
  if (problem.kind == Kind::real) return plan_real(setting, axes, batch);
  if (problem.kind == Kind::trigonometric) {
    return plan_trigonometric(setting, problem.trigonometric, axes, batch);
  }
  return plan_convolution(setting, axes, batch, problem.kind == Kind::real_convolution);
}

template <class T>
class CpuExecutable final : public Executable {
 public:
  CpuExecutable(Program<T> program, const char* name, bool is_queued)
      : program_(std::move(program)), name_(name), is_queued_(is_queued) {}

  [[nodiscard]] const char* name() const override { return name_; }
  [[nodiscard]] std::size_t scratch_bytes() const override { return program_.scratch * sizeof(T); }

  void run(device::Queue& queue, const Operands& operands, const Checkpoint& checkpoint) override {
    if (is_queued_) return launch(queue, operands);
    if (program_.work < Monitor::interval) return run_now(operands, nullptr);
    Monitor monitor(checkpoint, program_.work);
    run_now(operands, &monitor);
  }

 private:
  [[gnu::noinline]] void launch(device::Queue& queue, const Operands& operands) const {
    device::launch(queue, 1, [this, operands](Index) { run_now(operands, nullptr); });
  }

  void run_now(const Operands& operands, Monitor* monitor) const {
    program_.run(
        static_cast<const T*>(operands.input), static_cast<T*>(operands.output),
        {static_cast<T*>(operands.scratch), monitor, static_cast<const T*>(operands.spectrum)});
  }

  Program<T> program_;
  const char* name_;
  bool is_queued_;
};

class CpuEngine final : public Engine {
 public:
  CpuEngine(const device::DeviceInfo& device, const Tuning& tuning)
      : tuning_(tuning), threads_(device.units), is_queued_(!device.is_host()) {}

  [[nodiscard]] double table_bytes(const Problem& problem) const override {
    double numbers = 0;
    for (const Dimension& axis : problem.axes) {
      const Index length = problem.inner_length(axis.length);
      const double each = !is_smooth(length, largest_prime_radix) ? 6  // Bluestein's
                          : problem.kind == Kind::complex         ? 0.1
                                                                  : 1;
      numbers += real_product(each, length, problem.is_convolution() ? 2 : 1);
    }
    return real_product(numbers, 2, problem.real_bytes());
  }

  std::unique_ptr<Executable> prepare(const Problem& problem) override {
    if (problem.precision == Precision::float32) {
      return prepare(problem, tuning_.instructions->float32);
    }
    return prepare(problem, tuning_.instructions->float64);
  }

 private:
  template <class T>
  std::unique_ptr<Executable> prepare(const Problem& problem, const Kernels<T>& kernels) const {
    // A line needs four times its size in cache, with its blocks, its twiddles and its output.
    const Index longest_in_cache = resident_bytes / 2 / complex_bytes<T>;
    const Setting<T> setting{.kernels = &kernels,
                             .longest_unblocked = tuning_.blocks_for_cache
                                                      ? longest_in_cache
                                                      : std::numeric_limits<Index>::max(),
                             .threads = threads_,
                             .sign = problem.direction == Direction::forward ? -1 : 1,
                             .scale = problem.scale,
                             .in_place = problem.in_place};
    return std::make_unique<CpuExecutable<T>>(plan(setting, problem),
                                              tuning_.instructions->step_name.c_str(), is_queued_);
  }

  Tuning tuning_;
  int threads_;
  bool is_queued_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(const device::DeviceInfo& device, const Tuning& tuning) {
  return std::make_unique<CpuEngine>(device, tuning);
}

}  // namespace yoke::fft::cpu
