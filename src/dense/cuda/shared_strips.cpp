// The host's side of shared_strip.cu.

#include <array>
#include <atomic>
#include <bit>
#include <optional>
#include <thread>

#include "core/stopwatch.hpp"
#include "dense/cuda/strips.hpp"
#include "device/cuda/cublas.hpp"
#include "device/cuda/status.hpp"

namespace yoke::lu::cuda {
namespace {

using yoke::cuda::check;
using yoke::cuda::stream_of;

using Pinned = std::unique_ptr<void, decltype(&cudaFreeHost)>;

Pinned pinned(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, bytes), "pin memory for the pivots");
  return {memory, cudaFreeHost};
}

/// The value's data, if that message has arrived.
std::optional<std::uint64_t> read(StampedValue& value, std::uint32_t message) {
  const StampedValue copy{
      {std::atomic_ref(value.words[0]).load(), std::atomic_ref(value.words[1]).load()}};
  return copy.is(message) ? std::optional(copy.data()) : std::nullopt;
}

void post(StampedValue& value, std::uint64_t data, std::uint32_t message) {
  const StampedValue stamped = StampedValue::of(data, message);
  for (const int k : {0, 1}) {
    std::atomic_ref(value.words[k]).store(stamped.words[k], std::memory_order_relaxed);
  }
}

/// A `StampedRow` without its stamps.
struct Row {
  std::array<double, StampedRow::width> entries{};
  int row = 0;

  /// Says whether the message has arrived, in the first `width` columns.
  bool try_to_read(StampedRow& from, Index width, std::uint32_t message) {
    const auto number = read(from.row, message);
    if (!number) return false;
    row = static_cast<int>(*number);
    for (Index j = 0; j < width; ++j) {
      const auto entry = read(from.entries[j], message);
      if (!entry) return false;
      entries[j] = std::bit_cast<double>(*entry);
    }
    return true;
  }

  void post_to(StampedRow& to, Index width, std::uint32_t message) const {
    for (Index j = 0; j < width; ++j) {
      post(to.entries[j], std::bit_cast<std::uint64_t>(entries[j]), message);
    }
    post(to.row, row, message);
  }
};

/// Spins until `is_done()`. A wait that lasts gives way to other threads, and looks for a fault.
template <class IsDone>
void spin_until(cudaStream_t stream, IsDone is_done) {
  for (const Stopwatch clock; !is_done();) {
    if (clock.seconds() < 200e-6) continue;
    if (const cudaError_t status = cudaStreamQuery(stream); status != cudaErrorNotReady) {
      check(status, "factor a panel");
    }
    std::this_thread::yield();
  }
}

class SharedStrips final : public SharedStripKernels {
 public:
  explicit SharedStrips(device::Device& device) : device_(device), messages_(device) {
    const device::Current current(device_);
    load_shared_strip_kernels();
    mailbox_ = pinned(sizeof(ElectionMailbox));
  }

  ~SharedStrips() override {
    const device::Current current(device_);
    device_.abandon();
    mailbox_.reset();
    rows_.reset();
  }
  SharedStrips(const SharedStrips&) = delete;
  SharedStrips& operator=(const SharedStrips&) = delete;

  void eliminate(device::Queue& queue, Matrix panel, Range columns, Index first_candidate,
                 Election elect) override {
    const device::Current current(device_);
    ElectionMailbox& mailbox = *static_cast<ElectionMailbox*>(mailbox_.get());
    mailbox = {};
    const auto width = static_cast<int>(columns.size());
    MessageBuffers buffers = messages_.next(queue);
    const auto launch_from = [&](int step) {
      launch_eliminate_shared_strip(
          stream_of(queue), panel, columns, shape_for(device_.info(), panel.rows), buffers,
          {&mailbox, step, static_cast<int>(first_candidate - columns.begin)});
    };

    launch_from(0);
    Row winner;
    for (int step = 0;; ++step) {
      Row nominee;
      spin_until(stream_of(queue), [&] {
        if (step > 0 && read(mailbox.gave_up, buffers.first_message + step - 1)) {
          buffers = messages_.next(queue);
          winner.post_to(mailbox.winner, width, buffers.first_message + step - 1);
          launch_from(step - 1);
        }
        return nominee.try_to_read(mailbox.nominee, width, buffers.first_message + step);
      });
      if (step == width) return;

      winner = nominee;
      const Index own =
          nominee.row == ElectionMailbox::no_row ? Nomination::none : columns.begin + nominee.row;
      const Index interchanged = elect({step, own, std::span(winner.entries).first(width)});
      winner.row = static_cast<int>(interchanged - columns.begin);
      winner.post_to(mailbox.winner, width, buffers.first_message + step);
    }
  }

  void change_on_host(device::Queue& queue, Matrix block,
                      std::function<void(Matrix)> change) override {
    const device::Current current(device_);
    cudaStream_t stream = stream_of(queue);
    if (block.rows * block.cols > capacity_) {
      check(cudaStreamSynchronize(stream), "factor a panel");
      rows_ = pinned(block.rows * block.cols * sizeof(double));
      capacity_ = block.rows * block.cols;
    }
    const Matrix copy{static_cast<double*>(rows_.get()), block.rows, block.cols, block.cols,
                      Layout::row_major};
    launch_copy<double>(stream, block, copy);
    check(cudaStreamSynchronize(stream), "factor a panel");
    change(copy);
    launch_copy<double>(stream, copy, block);
  }

 private:
  device::Device& device_;
  StripMessages messages_;
  Pinned mailbox_{nullptr, cudaFreeHost};
  Pinned rows_{nullptr, cudaFreeHost};
  Index capacity_ = 0;  ///< of `rows_`, in entries
};

}  // namespace

std::unique_ptr<SharedStripKernels> make_shared_strips(device::Device& device) {
  return std::make_unique<SharedStrips>(device);
}

}  // namespace yoke::lu::cuda
