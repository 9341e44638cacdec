#include "support/thread_ranks.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <deque>
#include <thread>

namespace yoke::test {
namespace {

/// Unwinds the thread of a rank whose process would be gone.
struct Ended {};

struct Posting {
  std::span<const std::byte> from;
  std::span<std::byte> to;
  std::atomic<bool> is_done = false;
};

using Postings = std::deque<std::shared_ptr<Posting>>;

/// From one rank to another. A thread never sleeps on its lock, since benchmarks time it too.
struct Link {
  void lock() {
    while (is_held.test_and_set(std::memory_order_acquire)) std::this_thread::yield();
  }
  void unlock() { is_held.clear(std::memory_order_release); }

  std::atomic_flag is_held;
  Postings sends;
  Postings receives;
};

struct Network {
  Network(int size, std::size_t longest)
      : longest_message(longest), links(std::size_t{1} * size * size), notes(size), endings(size) {}

  Link& link(int from, int to) { return links[from * notes.size() + to]; }

  std::size_t longest_message;
  std::vector<Link> links;
  std::mutex mutex;  ///< for all that follows
  std::vector<std::deque<comm::Note>> notes;
  std::vector<Ending> endings;
  std::optional<int> abort_status;
};

class ThreadRequest final : public comm::Request {
 public:
  ThreadRequest(Link& link, std::span<const std::byte> from, std::span<std::byte> to)
      : link_(link),
        posting_(std::make_shared<Posting>()),
        waiting_(to.empty() ? &link.sends : &link.receives) {
    posting_->from = from;
    posting_->to = to;
    const std::scoped_lock held(link);
    Postings& sends = link.sends;
    Postings& receives = link.receives;
    waiting_->push_back(posting_);
    if (sends.empty() || receives.empty()) return;
    Posting& send = *sends.front();
    Posting& receive = *receives.front();
    EXPECT_EQ(send.from.size(), receive.to.size());
    std::copy_n(send.from.begin(), std::min(send.from.size(), receive.to.size()),
                receive.to.begin());
    send.is_done = receive.is_done = true;
    sends.pop_front();
    receives.pop_front();
  }

  bool done() override { return posting_->is_done; }

  void withdraw() override {
    const std::scoped_lock held(link_);
    std::erase(*waiting_, posting_);
    posting_->is_done = true;
  }

 private:
  Link& link_;
  std::shared_ptr<Posting> posting_;
  Postings* waiting_;
};

class ThreadTransport final : public comm::Transport {
 public:
  ThreadTransport(Network& network, int rank) : network_(network), rank_(rank) {}

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return static_cast<int>(network_.notes.size()); }
  [[nodiscard]] std::size_t longest_message() const override { return network_.longest_message; }

  comm::RequestPtr send(int to, std::span<const std::byte> bytes) override {
    EXPECT_LE(bytes.size(), longest_message());
    return std::make_unique<ThreadRequest>(network_.link(rank_, to), bytes, std::span<std::byte>());
  }

  comm::RequestPtr receive(int from, std::span<std::byte> bytes) override {
    return std::make_unique<ThreadRequest>(network_.link(from, rank_), std::span<std::byte>(),
                                           bytes);
  }

  void send_note(int to, std::string text) override {
    const std::scoped_lock held(network_.mutex);
    network_.notes[to].push_back({rank_, std::move(text)});
  }

  std::optional<comm::Note> next_note() override {
    const std::scoped_lock held(network_.mutex);
    if (network_.abort_status) {
      network_.endings[rank_].exit_status = *network_.abort_status;
      throw Ended();
    }
    std::deque<comm::Note>& inbox = network_.notes[rank_];
    if (inbox.empty()) return std::nullopt;
    comm::Note note = std::move(inbox.front());
    inbox.pop_front();
    return note;
  }

  void finalize() override {
    const std::scoped_lock held(network_.mutex);
    EXPECT_TRUE(network_.notes[rank_].empty());
  }

  void end(int exit_status, bool all_ranks) override {
    const std::scoped_lock held(network_.mutex);
    network_.endings[rank_].exit_status = exit_status;
    network_.endings[rank_].aborted = all_ranks;
    if (all_ranks) network_.abort_status = exit_status;
    throw Ended();
  }

 private:
  Network& network_;
  int rank_;
};

int status_for(const Error& error) {
  if (const auto* other = dynamic_cast<const comm::RankError*>(&error)) return other->exit_status();
  return dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 3;
}

void run_rank(Network& network, int rank, const std::function<void(comm::World&)>& body,
              double time_limit) {
  std::string& message = network.endings[rank].message;
  comm::World world(
      std::make_unique<ThreadTransport>(network, rank),
      {.time_limit = time_limit, .complain = [&](const std::string& text) { message = text; }});
  try {
    int exit_status = 0;
    try {
      body(world);
      world.await_others();
    } catch (const Error& error) {
      exit_status = status_for(error);
      message = error.what();
    }
    world.leave(exit_status, message);
  } catch (const Ended&) {
    // The transport has noted how.
  }
}

}  // namespace

std::vector<Ending> run_ranks(int size, const std::function<void(comm::World&)>& body,
                              double time_limit, std::size_t longest_message) {
  Network network(size, longest_message);
  std::vector<std::jthread> ranks;
  ranks.reserve(size);
  for (int rank = 0; rank < size; ++rank) {
    ranks.emplace_back([&, rank] { run_rank(network, rank, body, time_limit); });
  }
  ranks.clear();
  return network.endings;
}

void on_ranks(int size, const std::function<void(const comm::Group&)>& body) {
  for (const Ending& ending :
       run_ranks(size, [&](comm::World& world) { body(comm::Group(world)); })) {
    EXPECT_EQ(ending.exit_status, 0) << ending.message;
  }
}

}  // namespace yoke::test
