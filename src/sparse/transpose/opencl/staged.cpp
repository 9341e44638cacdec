#include "sparse/transpose/opencl/staged.hpp"

#include <vector>

#include "device/step_log.hpp"
#include "sparse/transpose/known_order.hpp"
#include "sparse/transpose/opencl/sorter.hpp"

namespace yoke::transpose::opencl {
namespace {

using device::Copy;

/// Gives each of the host's arrays an allocation on the device, and copies between the two.
class StagedTranspose {
 public:
  /// `bytes` are those of all the arrays.
  StagedTranspose(const Call& call, device::Device& device, Index entries, double bytes,
                  double scratch_bytes)
      : call_(call),
        device_(device),
        entries_(entries),
        bytes_(bytes),
        steps_(device, call.context().ledger()) {
    Sorter::require_within_reach(entries, "entries");
    call.context().require_memory(device, bytes + scratch_bytes, Call::purpose);
    call.report(0);
  }

  [[nodiscard]] device::Queue& queue() const { return device_.queue(device::Priority::high); }

  IndexArray of(IndexArray indices, Index count) {
    return with_indices(indices, [&]<class Int>(const Int* typed) -> IndexArray {
      return static_cast<const Int*>(input(typed, count * sizeof(Int)));
    });
  }

  IndexOutput of(IndexOutput indices, Index count) {
    return with_indices(indices, [&]<class Int>(Int* typed) -> IndexOutput {
      return static_cast<Int*>(output(typed, count * sizeof(Int)));
    });
  }

  MovedValues of(const MovedValues& values) {
    MovedValues there = values_ = values;
    there.from = input(values.from, entries_ * values.bytes);
    there.to = output(values.to, entries_ * values.bytes);
    return there;
  }

  /// Sends the inputs, has `enqueue` queue the work, and fetches the outputs.
  template <class Enqueue>
  void make(Enqueue enqueue) {
    copy("upload", uploads_);
    const device::EventPtr done =
        steps_.run(queue(), {.name = "transpose", .bytes = bytes_}, enqueue);
    call_.context().await(device_, *done, {"transpose", 0});
    copy("download", downloads_);
    call_.context().finish(device_, queue(), {"transpose", 1});
    steps_.collect();
    conjugate_output(values_, entries_, call_.threads());
  }

 private:
  void* room(std::size_t bytes) {
    return arrays_.emplace_back(device_, static_cast<Index>(bytes)).data();
  }

  void* input(const void* array, std::size_t bytes) {
    return uploads_.emplace_back(Copy{array, room(bytes), bytes}).to;
  }

  void* output(void* array, std::size_t bytes) {
    void* const there = room(bytes);
    downloads_.push_back({there, array, bytes});
    return there;
  }

  void copy(const char* name, const std::vector<Copy>& copies) {
    double bytes = 0;
    for (const Copy& each : copies) bytes += static_cast<double>(each.line_bytes);
    steps_.run(queue(), {.name = name, .bytes = bytes}, [&] {
      for (const Copy& each : copies) queue().copy(each);
    });
  }

  const Call& call_;
  device::Device& device_;
  Index entries_;
  double bytes_;
  device::StepLog steps_;
  MovedValues values_;
  std::vector<device::Buffer<std::byte>> arrays_;
  std::vector<Copy> uploads_;
  std::vector<Copy> downloads_;
};

}  // namespace

void run(const Call& call, device::Device& device, const MatrixJob& job) {
  const auto& [lines, length, starts, indices, memory, stated_entries] = job.pattern;
  Sorter::require_within_reach(std::max(lines, length), "rows or columns of a compressed matrix");
  StagedTranspose staged(call, device, job.entries, job.bytes(),
                         Sorter::scratch_bytes(job.entries));
  const MatrixJob there{
      {lines, length, staged.of(starts, lines + 1), staged.of(indices, job.entries),
       Memory::device},
      {staged.of(job.output.starts, length + 1), staged.of(job.output.indices, job.entries)},
      job.entries,
      staged.of(job.values)};
  Sorter sorter(device, staged.queue(), job.entries);
  staged.make([&] { sorter.transpose(there); });
}

void run(const Call& call, device::Device& device, const TensorJob& job) {
  const Index entries = job.pattern.entries;
  StagedTranspose staged(call, device, entries, job.bytes(), Sorter::scratch_bytes(entries));
  std::vector<IndexArray> from;
  std::vector<IndexOutput> to;
  for (std::size_t k = 0; k < job.modes.size(); ++k) {
    from.push_back(staged.of(job.pattern.coordinates[k], entries));
    to.push_back(staged.of(job.output[k], entries));
  }
  const TensorJob there{
      {job.pattern.shape, entries, from, Memory::device}, job.modes, to, staged.of(job.values)};
  const Index unsorted = span_of(runs_to_sort(job.pattern, job.modes, call.threads())).end;
  Sorter sorter(device, staged.queue(), entries);
  staged.make([&] { sorter.transpose(there, unsorted); });
}

void gather(const Call& call, device::Device& device, IndexArray sources, Index entries,
            const MovedValues& values) {
  StagedTranspose staged(call, device, entries, gather_bytes(sources, entries, values), 0);
  const auto* const order = static_cast<const std::uint32_t*>(staged.of(sources, entries).data());
  const MovedValues there = staged.of(values);
  device::Program& kernels = kernels_for(device);
  staged.make([&] { gather(kernels, staged.queue(), order, entries, there); });
}

}  // namespace yoke::transpose::opencl
