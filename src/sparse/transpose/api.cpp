#include <limits>
#include <optional>

#include "core/array.hpp"
#include "core/parallel.hpp"
#include "device/buffer.hpp"
#include "sparse/transpose/checks.hpp"
#include "sparse/transpose/device_arrays.hpp"
#include "sparse/transpose/host_arrays.hpp"
#include "yoke/transpose.hpp"

namespace yoke {
namespace transpose {
namespace {

/// A job whose arguments have been checked, and the GPU that holds its arrays if one does.
template <class Job>
struct Checked {
  Job job;
  device::Device* holder = nullptr;

  void run(Call& call) const {
    holder != nullptr ? device_arrays::run(call, *holder, job) : host_arrays::run(call, job);
  }
};

Checked<MatrixJob> check(const Call& call, MatrixJob job) {
  check_shape(job.pattern);
  device::Device* holder = nullptr;
  if (job.pattern.memory == Memory::device) {
    holder = device_arrays::holder(call, job);
    job.entries = job.pattern.entries ? *job.pattern.entries
                                      : device_arrays::count_entries(call, *holder, job.pattern);
  } else {
    check_starts(job.pattern, call.threads());
    job.entries = index_at(job.pattern.starts, job.pattern.lines);
  }
  check_arguments(job);
  check_values(job.values, job.entries);
  return {job, holder};
}

template <class Job>
Checked<Job> check(const Call& call, const Job& job) {
  check_arguments(job);
  check_values(job.values, entries_of(job));
  return {job, job.pattern.memory == Memory::device ? device_arrays::holder(call, job) : nullptr};
}

template <class Job>
void run(Context& context, const Job& job) {
  Call call(context.state());
  check(call, job).run(call);
}

/// Where each entry of the output came from, in 32 bits if that is enough. The entries' own numbers
/// are the values whose transposition gives it.
class Permutation {
 public:
  template <class Job>
  Permutation(ContextState& context, const Job& job) {
    Call call(context);
    Checked<Job> checked = check(call, job);
    entries_ = entries_of(checked.job);
    MovedValues& values = checked.job.values;
    values.bytes = is_wide() ? 8 : 4;
    const Index bytes = entries_ * static_cast<Index>(values.bytes);

    Array<std::byte> host_numbers;
    std::optional<device::Buffer<std::byte>> device_numbers;
    if (device::Device* const gpu = checked.holder) {
      context.require_memory(*gpu, real_product(2, bytes), Call::purpose);
      values.from = device_numbers.emplace(*gpu, bytes).data();
      values.to = sources_ = on_device_.emplace(*gpu, bytes).data();
      call.sorter(*gpu).map(entries_, gpu::Number{gpu::field_of(values.from, is_wide() ? 8 : 4)});
    } else {
      call.hold(real_product(2, bytes));
      host_numbers.resize(bytes);
      on_host_.resize(bytes);
      values.from = host_numbers.data();
      values.to = sources_ = on_host_.data();
      const gpu::Number number{gpu::field_of(values.from, is_wide() ? 8 : 4)};
      for_each_index(entries_, call.threads(), number);
    }
    checked.run(call);
  }

  void apply(ContextState& context, const MovedValues& values) const {
    check_values(values, entries_);
    const IndexArray sources = is_wide() ? IndexArray(static_cast<const Index*>(sources_))
                                         : IndexArray(static_cast<const std::int32_t*>(sources_));
    (on_device_ ? device_arrays::gather : host_arrays::gather)(Call(context), sources, entries_,
                                                               values);
  }

 private:
  [[nodiscard]] bool is_wide() const { return entries_ > std::numeric_limits<std::int32_t>::max(); }

  Index entries_ = 0;
  Array<std::byte> on_host_;
  std::optional<device::Buffer<std::byte>> on_device_;
  void* sources_ = nullptr;  ///< one of those two
};

}  // namespace
}  // namespace transpose

using transpose::FiberJob;
using transpose::MatrixJob;
using transpose::TensorJob;

void transpose_matrix(Context& context, const CompressedPattern& pattern,
                      const CompressedOutput& output, const MovedValues& values) {
  transpose::run(context, MatrixJob{.pattern = pattern, .output = output, .values = values});
}

void transpose_tensor(Context& context, const CoordinatePattern& pattern,
                      std::span<const int> modes, std::span<const IndexOutput> output,
                      const MovedValues& values) {
  transpose::run(context, TensorJob{pattern, modes, output, values});
}

void transpose_tensor(Context& context, const FiberPattern& pattern, std::span<const int> modes,
                      const FiberOutput& output, const MovedValues& values) {
  transpose::run(context, FiberJob{pattern, modes, output, values});
}

struct TransposePlan::State {
  template <class Job>
  State(Context& owner, const Job& job)
      : context(owner.state().shared_from_this()), permutation(*context, job) {}

  std::shared_ptr<ContextState> context;
  transpose::Permutation permutation;
};

TransposePlan::TransposePlan(Context& context, const CompressedPattern& pattern,
                             const CompressedOutput& output)
    : state_(std::make_shared<State>(context, MatrixJob{pattern, output})) {}

TransposePlan::TransposePlan(Context& context, const CoordinatePattern& pattern,
                             std::span<const int> modes, std::span<const IndexOutput> output)
    : state_(std::make_shared<State>(context, TensorJob{pattern, modes, output})) {}

TransposePlan::TransposePlan(Context& context, const FiberPattern& pattern,
                             std::span<const int> modes, const FiberOutput& output)
    : state_(std::make_shared<State>(context, FiberJob{pattern, modes, output})) {}

void TransposePlan::apply(const MovedValues& values) const {
  state_->permutation.apply(*state_->context, values);
}

}  // namespace yoke
