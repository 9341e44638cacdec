#pragma once

#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "comm/transport.hpp"
#include "device/context_state.hpp"

namespace yoke::lu {

/// Passes device memory between ranks that are threads. Only a simulated device's own copies can
/// touch its memory, so a message that goes by the wrong transport faults.
class FakeNccl final : public comm::DeviceTransport {
 public:
  struct Network {
    std::mutex mutex;
    std::map<std::pair<int, int>, std::deque<std::vector<std::byte>>> letters;
  };

  FakeNccl(Network& network, int rank, ContextState& context)
      : network_(network), rank_(rank), context_(context) {}

  comm::RequestPtr exchange(std::span<const comm::Send> sends,
                            std::span<const comm::Receive> receives) override {
    for (const auto& [to, bytes] : sends) {
      std::vector<std::byte> letter(bytes.size());
      copy(bytes, letter.data());
      const std::scoped_lock held(network_.mutex);
      network_.letters[{rank_, to}].push_back(std::move(letter));
    }
    return std::make_unique<Receiving>(*this, receives);
  }

 private:
  class Receiving final : public comm::Request {
   public:
    Receiving(FakeNccl& transport, std::span<const comm::Receive> receives)
        : transport_(transport), receives_(receives) {}

    bool done() override {
      while (!receives_.empty() && transport_.receive(receives_.front())) {
        receives_ = receives_.subspan(1);
      }
      return receives_.empty();
    }
    void withdraw() override { receives_ = {}; }

   private:
    FakeNccl& transport_;
    std::span<const comm::Receive> receives_;
  };

  bool receive(const comm::Receive& wanted) {
    const std::scoped_lock held(network_.mutex);
    auto& inbox = network_.letters[{wanted.from, rank_}];
    if (inbox.empty()) return false;
    EXPECT_EQ(inbox.front().size(), wanted.bytes.size());
    copy(inbox.front(), wanted.bytes.data());
    inbox.pop_front();
    return true;
  }

  void copy(std::span<const std::byte> from, std::byte* to) {
    device::Device& device = context_.place({});
    device::Queue& queue = device.queue(device::Priority::low);
    queue.copy(device::Copy::array(from.data(), to, std::ssize(from)));
    context_.finish(device, queue, {});
  }

  Network& network_;
  int rank_;
  ContextState& context_;
};

}  // namespace yoke::lu
