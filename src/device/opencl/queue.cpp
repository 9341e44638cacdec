#include "device/opencl/queue.hpp"

#include <array>
#include <cstring>
#include <thread>

namespace yoke::opencl {
namespace {

using Command = std::shared_ptr<std::remove_pointer_t<cl_event>>;

/// The gap between two commands. Not every platform times its markers, so the time between two
/// gaps runs from the start of the first command between them to the end of the last.
struct Gap final : device::Event {
  Command last;        ///< null if the queue has had none
  Command last_timed;  ///< the same, leaving out waits
  Command next_timed;  ///< null until there is one
  bool spins = true;

  [[nodiscard]] bool wait_for(std::chrono::milliseconds timeout) const override {
    const auto deadline = std::chrono::steady_clock::now() + timeout;
    while (last) {
      const auto status =
          query<cl_int>(clGetEventInfo, last.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
      if (status == CL_COMPLETE) break;
      if (status < 0) check(status, "finish its work");
      if (std::chrono::steady_clock::now() >= deadline) return false;
      if (spins) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(std::chrono::microseconds(50));
      }
    }
    return true;
  }

  [[nodiscard]] double seconds_since(const Event& earlier) const override {
    const Gap& start = dynamic_cast<const Gap&>(earlier);
    if (!start.next_timed || !last_timed || start.last_timed == last_timed) return 0;
    const auto stamp = [](const Command& command, cl_profiling_info which) {
      return static_cast<std::int64_t>(
          query<cl_ulong>(clGetEventProfilingInfo, command.get(), which));
    };
    return 1e-9 * static_cast<double>(stamp(last_timed, CL_PROFILING_COMMAND_END) -
                                      stamp(start.next_timed, CL_PROFILING_COMMAND_START));
  }
};

class InOrderQueue final : public Queue {
 public:
  InOrderQueue(Device& device, const Buffers& pinned)
      : device_(device),
        pinned_(pinned),
        queue_(create("create a queue", clCreateCommandQueue, device.context(), device.id(),
                      CL_QUEUE_PROFILING_ENABLE)) {}

  void submit(std::string_view action,
              const std::function<cl_int(cl_command_queue, cl_event*)>& command) override {
    cl_event event = nullptr;
    check(command(queue_.get(), &event), action);
    last_ = last_timed_ = Command(event, Release());
    for (const std::shared_ptr<Gap>& gap : open_gaps_) gap->next_timed = last_;
    open_gaps_.clear();
  }

  device::EventPtr record() override {
    check(clFlush(queue_.get()), "start its work");
    if (!open_gaps_.empty() && open_gaps_.back()->last == last_) return open_gaps_.back();
    Gap& gap = *open_gaps_.emplace_back(std::make_shared<Gap>());
    gap.last = last_;
    gap.last_timed = last_timed_;
    gap.spins = device_.info().architecture != "CPU";  // which needs the core for the work
    return open_gaps_.back();
  }

  void wait(const device::Event& event) override {
    cl_event awaited = dynamic_cast<const Gap&>(event).last.get();
    if (awaited == nullptr) return;
    cl_event barrier = nullptr;
    check(clEnqueueBarrierWithWaitList(queue_.get(), 1, &awaited, &barrier), "order two queues");
    last_ = Command(barrier, Release());
  }

  void follow(void* /*callers_stream*/) override {}

  void copy(const device::Copy& copy) override {
    if (copy.lines == 0 || copy.line_bytes == 0) return;
    const std::optional<Place> from = device_.find(copy.from);
    const std::optional<Place> to = device_.find(copy.to);
    if (!from && !to) throw DeviceError("an OpenCL queue cannot copy within the host");
    submit("copy", [&](cl_command_queue queue, cl_event* event) {
      const bool contiguous = copy.lines == 1 || (copy.from_pitch == copy.line_bytes &&
                                                  copy.to_pitch == copy.line_bytes);
      return contiguous ? copy_run(queue, copy, from, to, event)
                        : copy_lines(queue, copy, from, to, event);
    });
  }

  void fill(void* memory, unsigned char byte, std::size_t bytes) override {
    if (bytes == 0) return;
    const Place place = device_.find(memory).value();
    // A longer pattern is much quicker, and must divide the offset and the size.
    std::array<unsigned char, 4> pattern{};
    pattern.fill(byte);
    const std::size_t width = (place.offset | bytes) % pattern.size() == 0 ? pattern.size() : 1;
    submit("fill memory", [&](cl_command_queue queue, cl_event* event) {
      return clEnqueueFillBuffer(queue, place.buffer, pattern.data(), width, place.offset, bytes, 0,
                                 nullptr, event);
    });
  }

  [[nodiscard]] void* native_handle() const override { return queue_.get(); }

 private:
  /// As in CUDA, the host may reuse its ordinary memory as soon as the call returns.
  [[nodiscard]] cl_bool must_block(const void* host) const { return !pinned_.find(host); }

  cl_int copy_run(cl_command_queue queue, const device::Copy& copy, std::optional<Place> from,
                  std::optional<Place> to, cl_event* event) const {
    const std::size_t bytes = copy.lines * copy.line_bytes;
    if (from && to) {
      return clEnqueueCopyBuffer(queue, from->buffer, to->buffer, from->offset, to->offset, bytes,
                                 0, nullptr, event);
    }
    return from ? clEnqueueReadBuffer(queue, from->buffer, must_block(copy.to), from->offset, bytes,
                                      copy.to, 0, nullptr, event)
                : clEnqueueWriteBuffer(queue, to->buffer, must_block(copy.from), to->offset, bytes,
                                       copy.from, 0, nullptr, event);
  }

  cl_int copy_lines(cl_command_queue queue, const device::Copy& copy, std::optional<Place> from,
                    std::optional<Place> to, cl_event* event) const {
    const std::size_t source[3] = {from ? from->offset : 0, 0, 0};
    const std::size_t target[3] = {to ? to->offset : 0, 0, 0};
    const std::size_t region[3] = {copy.line_bytes, copy.lines, 1};
    if (from && to) {
      return clEnqueueCopyBufferRect(queue, from->buffer, to->buffer, source, target, region,
                                     copy.from_pitch, 0, copy.to_pitch, 0, 0, nullptr, event);
    }
    return from ? clEnqueueReadBufferRect(queue, from->buffer, must_block(copy.to), source, target,
                                          region, copy.from_pitch, 0, copy.to_pitch, 0, copy.to, 0,
                                          nullptr, event)
                : clEnqueueWriteBufferRect(queue, to->buffer, must_block(copy.from), target, source,
                                           region, copy.to_pitch, 0, copy.from_pitch, 0, copy.from,
                                           0, nullptr, event);
  }

  Device& device_;
  const Buffers& pinned_;
  Owned<cl_command_queue> queue_;
  Command last_;
  Command last_timed_;
  std::vector<std::shared_ptr<Gap>> open_gaps_;
};

}  // namespace

std::unique_ptr<Queue> make_queue(Device& device, const Buffers& pinned) {
  return std::make_unique<InOrderQueue>(device, pinned);
}

}  // namespace yoke::opencl
