#include "fft/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/parallel.hpp"
#include "fft/layout.hpp"
#include "yoke/error.hpp"

namespace yoke::fft {
namespace {

constexpr const char* task = "fft";
constexpr Index alignment = 256;

/// Of reading the input once, and writing the output once.
double array_bytes(const Problem& problem) {
  const Index n = problem.axes.back().length;
  const auto line_bytes = [&](bool is_complex) {
    const bool is_halved = is_complex && problem.kind == Kind::real;
    return (is_halved ? half_spectrum(n) : n) * (is_complex ? 2 : 1) * problem.real_bytes();
  };
  return real_product(
      volume(problem.axes) / n, volume(problem.batch),
      line_bytes(problem.has_complex_input()) + line_bytes(problem.has_complex_output()));
}

/// A transfer as equal two-dimensional copies, one for each element of `repeats`.
struct Copies {
  explicit Copies(const Transfer& transfer)
      : first{transfer.from, transfer.to, static_cast<std::size_t>(transfer.element_bytes)} {
    for (std::size_t d = 0; d < transfer.shape.size(); ++d) {
      repeats.push_back({transfer.shape[d], transfer.source.strides[d] * transfer.element_bytes,
                         transfer.target.strides[d] * transfer.element_bytes});
    }
    repeats = merged(repeats);
    Index line = transfer.element_bytes;
    if (!repeats.empty() && repeats.back() == Dimension{repeats.back().length, line, line}) {
      line *= repeats.back().length;
      repeats.pop_back();
    }
    first.line_bytes = line;
    // A GPU's copies take lines that neither overlap nor lie gigabytes apart.
    const auto lines_of = [&](const Dimension& dimension) {
      const auto [least, most] = std::minmax(dimension.input_stride, dimension.output_stride);
      return least >= line && most < Index{1} << 31 ? dimension.length : 0;
    };
    const auto lines = std::ranges::max_element(repeats, {}, lines_of);
    if (lines == repeats.end() || lines_of(*lines) == 0) return;
    first.lines = lines->length;
    first.from_pitch = lines->input_stride;
    first.to_pitch = lines->output_stride;
    repeats.erase(lines);
  }

  device::Copy operator[](Index k) const {
    const auto [from, to] = offsets_of(repeats, k);
    device::Copy copy = first;
    copy.from = static_cast<const std::byte*>(first.from) + from;
    copy.to = static_cast<std::byte*>(first.to) + to;
    return copy;
  }

  device::Copy first;
  Dimensions repeats;  ///< with strides in bytes
};

/// The CPU's engine does not use its queue, so neither may the steps around it.
void copy_now(const Copies& copies, int threads) {
  const auto lines = static_cast<Index>(copies.first.lines);
  const auto line_bytes = static_cast<Index>(copies.first.line_bytes);
  for_each_range(volume(copies.repeats) * lines * line_bytes, threads, [&](Range bytes) {
    for (Index at = bytes.begin; at < bytes.end;) {
      const device::Copy copy = copies[at / line_bytes / lines];
      const Index line = at / line_bytes % lines;
      const Index skip = at % line_bytes;
      const Index count = std::min(line_bytes - skip, bytes.end - at);
      std::memcpy(static_cast<std::byte*>(copy.to) + line * copy.to_pitch + skip,
                  static_cast<const std::byte*>(copy.from) + line * copy.from_pitch + skip, count);
      at += count;
    }
  });
}

}  // namespace

double nominal_flops(const Problem& problem) {
  const auto n = static_cast<double>(volume(problem.axes));
  const double complex = 5 * n * std::log2(n) * static_cast<double>(volume(problem.batch));
  const bool is_real = !problem.has_complex_input() || !problem.has_complex_output();
  return complex * (is_real ? 0.5 : 1) * (problem.is_convolution() ? 2 : 1);
}

device::Device& place(ContextState& context, const Problem& problem, Memory memory,
                      std::initializer_list<const void*> arrays) {
  if (memory == Memory::host) {
    constexpr double slower_than_a_matrix_product = 4;
    const double bytes = array_bytes(problem);
    return context.place({.flops = slower_than_a_matrix_product * nominal_flops(problem),
                          .transfer_bytes = bytes,
                          .device_bytes = 2 * bytes,
                          .runs_on_opencl = true});
  }
  device::Device& holder = context.place_with(*arrays.begin(), std::array{device::Priority::high});
  for (const void* array : std::span(arrays).subspan(1)) context.require_on(holder, array);
  return holder;
}

Job::Job(ContextState& context, device::Device& device, std::shared_ptr<const void> plan)
    : context_(context),
      device_(device),
      queue_(device.queue(device::Priority::high)),
      plans_(PlanCache::of(device)),
      plan_(std::move(plan)),
      steps_(device, context.ledger()) {}

Job::~Job() {
  if (!is_finished_) device_.abandon();
  // Free a workspace of over 1/8 of the device's memory, since the caller may need that memory.
  if (static_cast<double>(device_.workspace_bytes()) > device_.info().memory_bytes / 8)
    device_.drop_workspace();
}

Executable& Job::prepare(const Problem& problem) {
  Executable& executable = plans_.executable(context_, problem, plan_);
  scratch_bytes_ = std::max(scratch_bytes_, static_cast<Index>(executable.scratch_bytes()));
  return executable;
}

std::vector<std::byte*> Job::allocate(std::initializer_list<Index> bytes) {
  Index total = round_up(scratch_bytes_, alignment);
  for (const Index size : bytes) total += round_up(size, alignment);
  std::byte* next = context_.workspace(device_, total, "the FFT");
  std::vector<std::byte*> arrays;
  for (const Index size : bytes)
    arrays.push_back(std::exchange(next, next + round_up(size, alignment)));
  scratch_ = next;
  return arrays;
}

void Job::zero(void* array, Index bytes) {
  steps_.run(queue_, {.name = "pad", .bytes = static_cast<double>(bytes)}, [&] {
    if (!device_.info().is_host()) return queue_.fill(array, 0, bytes);
    for_each_range(bytes, device_.info().units, [&](Range range) {
      std::memset(static_cast<std::byte*>(array) + range.begin, 0, range.size());
    });
  });
}

void Job::copy(const char* name, const Transfer& transfer, bool is_upload) {
  const Copies copies(transfer);
  const Index count = volume(copies.repeats);
  const double bytes = real_product(count, copies.first.lines, copies.first.line_bytes);
  const int threads = context_.host().info().units;
  steps_.run(queue_, {.name = name, .bytes = bytes}, [&] {
    if (device_.info().is_host()) return copy_now(copies, threads);
    for (Index k = 0; k < count; ++k) {
      if (k % 1024 == 0) context_.report({task, 0});
      if (is_upload) {
        queue_.upload(copies[k], threads);
      } else {
        queue_.download(copies[k], threads);
      }
    }
  });
}

void Job::run(Executable& executable, const Problem& problem, Operands operands) {
  operands.scratch = scratch_;
  const Checkpoint checkpoint = [this](double fraction) { context_.report({task, fraction}); };
  const device::Current current(device_);
  steps_.run(queue_, {executable.name(), nominal_flops(problem), array_bytes(problem)},
             [&] { executable.run(queue_, operands, checkpoint); });
}

void Job::finish() {
  if (const device::EventPtr end = steps_.latest_end()) context_.await(device_, *end, {task, 1});
  steps_.collect();
  is_finished_ = true;
}

void Job::run_alone(Problem problem, const Operands& operands, std::optional<Repeats::Key> key) {
  problem.is_aligned = is_aligned(problem, operands.input) && is_aligned(problem, operands.output);
  Executable& executable = prepare(problem);
  allocate({});
  run(executable, problem, operands);
  finish();
  constexpr double most_repeated_bytes = 1 << 20;
  if (!key || !device_.info().is_host() || array_bytes(problem) > most_repeated_bytes) return;
  plans_.repeats().remember(
      context_, *key, executable,
      {executable.name(), device_.info().id(), 1, 0, nominal_flops(problem), array_bytes(problem)});
}

}  // namespace yoke::fft
