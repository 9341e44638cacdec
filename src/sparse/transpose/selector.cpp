#include "sparse/transpose/selector.hpp"

#include <atomic>
#include <bit>

#include "core/backoff.hpp"
#include "core/parallel.hpp"
#include "core/streaming_copy.hpp"
#include "sparse/transpose/masks.hpp"

namespace yoke::transpose {
namespace {

/// A piece stays in a core's cache while its columns are read for each side.
constexpr Index max_piece_entries = 1 << 14;
constexpr Index max_item_bytes = 16;
using Mask = std::array<std::uint64_t, max_piece_entries / mask_bits>;

/// An entry at which the result is cut.
class Cut {
 public:
  Cut(const Parts& parts, Index entry) : parts_(parts), entry_(entry) {
    Piece piece{{entry, entry + 1}};
    parts.read(piece);
    key_ = index_at(piece.keys, 0);
  }

  /// The entries that come before it in the result.
  [[nodiscard]] Mask earlier(const Piece& piece) const {
    Mask below{};
    Mask equal{};
    compare_keys(piece.keys, piece.entries.size(), key_, below.data(), equal.data());
    for (Index word = 0; word < std::ssize(equal); ++word) {
      for (std::uint64_t ties = equal[word]; ties != 0; ties &= ties - 1) {
        const int bit = std::countr_zero(ties);
        if (parts_.precedes(piece.entries.begin + word * mask_bits + bit, entry_))
          below[word] |= std::uint64_t{1} << bit;
      }
    }
    return below;
  }

 private:
  const Parts& parts_;
  Index entry_;
  Index key_;
};

class Selector {
 public:
  Selector(Parts& parts, std::span<Destination* const> destinations, int threads)
      : parts_(parts), pieces_(threads) {
    const auto cut_at = [&](std::optional<Index> entry) {
      return entry ? std::optional(Cut(parts, *entry)) : std::nullopt;
    };
    for (Destination* const to : destinations) {
      to->count = 0;
      targets_.push_back({*to, cut_at(to->part.first), cut_at(to->part.end)});
      for (const auto& column : to->columns) targets_.back().room.push_back(column.items);
    }
  }

  [[nodiscard]] bool is_valid() const { return is_valid_; }

  /// The first destination's entries go to `slot`. Returns their number.
  Index run(Range entries, device::Staging::Slot slot) {
    Target& gpu = targets_[0];
    gpu.room.assign(slot.begin(), slot.end());
    gpu.first_in_room = gpu.to.count;
    turn_ = entries.begin;
    // The same number for each thread
    const Index pieces = round_up(ceil_div(entries.size(), max_piece_entries), std::ssize(pieces_));
    const Index piece_entries = round_up(ceil_div(entries.size(), pieces), mask_bits);
    for_each_task(ceil_div(entries.size(), piece_entries), static_cast<int>(pieces_.size()),
                  [&](Index k, int thread) {
                    const Index first = entries.begin + k * piece_entries;
                    pieces_[thread].entries = {first, std::min(first + piece_entries, entries.end)};
                    select(pieces_[thread]);
                  });
    return gpu.to.has_overflowed() ? 0 : gpu.to.count - gpu.first_in_room;
  }

 private:
  struct Target {
    Destination& to;
    std::optional<Cut> first;
    std::optional<Cut> end;
    std::vector<std::byte*> room = {};
    Index first_in_room = 0;

    [[nodiscard]] Mask mask_of(const Piece& piece) const {
      Mask mask = end ? end->earlier(piece) : all_of(piece.entries.size());
      if (first)
        std::ranges::transform(mask, first->earlier(piece), mask.begin(),
                               [](auto a, auto b) { return a & ~b; });
      return mask;
    }
  };

  static Mask all_of(Index count) {
    Mask mask{};
    std::fill_n(mask.begin(), count / mask_bits, ~std::uint64_t{0});
    if (count % mask_bits > 0)
      mask[count / mask_bits] = (std::uint64_t{1} << count % mask_bits) - 1;
    return mask;
  }

  /// Pieces take their places in turn, which keeps the input's order. Nothing may throw before a
  /// piece has had its turn, but for lack of memory, which ends the wait of the others too.
  void select(Piece& piece) {
    try {
      piece.compressed.resize(max_piece_entries * max_item_bytes);
      parts_.read(piece);
    } catch (...) {
      is_valid_ = false;
      throw;
    }
    if (!piece.is_valid) is_valid_ = false;
    std::array<Mask, 2> masks;
    std::array<Range, 2> numbers{};
    for (std::size_t k = 0; k < targets_.size(); ++k) {
      masks[k] = targets_[k].mask_of(piece);
      for (const std::uint64_t word : masks[k]) numbers[k].end += std::popcount(word);
    }
    poll_until([&] { return turn_ == piece.entries.begin || !is_valid_; });
    if (!is_valid_) return;
    for (std::size_t k = 0; k < targets_.size(); ++k) {
      Index& count = targets_[k].to.count;
      numbers[k] = {count, count + numbers[k].end};
      count = numbers[k].end;
    }
    turn_ = piece.entries.end;
    for (std::size_t k = 0; k < targets_.size(); ++k) {
      if (numbers[k].end <= targets_[k].to.capacity)
        write(piece, targets_[k], masks[k], numbers[k]);
    }
  }

  /// Each column is compressed within the cache, so that its way to memory is one long copy.
  void write(Piece& piece, const Target& target, const Mask& mask, Range numbers) const {
    const Destination& to = target.to;
    for (std::size_t k = 0; k < to.columns.size(); ++k) {
      const Index item_bytes = to.columns[k].item_bytes;
      const Index bytes = numbers.size() * item_bytes;
      if (bytes == 0) continue;
      const std::byte* items = piece.columns.at(static_cast<int>(to.side))[k];
      if (numbers.size() < piece.entries.size()) {
        compress(items, item_bytes, piece.entries.size(), mask.data(), piece.compressed.data());
        items = piece.compressed.data();
      }
      if (k == 0)
        items = parts_.renumbered(to.part, items, numbers.size(), piece.compressed.data());
      streaming_copy(items, target.room[k] + (numbers.begin - target.first_in_room) * item_bytes,
                     bytes);
    }
    parts_.note(to.side, piece.entries, mask.data(), numbers);
  }

  Parts& parts_;
  std::vector<Piece> pieces_;  ///< for each thread
  std::vector<Target> targets_;
  std::atomic<Index> turn_ = 0;  ///< the first entry of the piece that is next
  std::atomic<bool> is_valid_ = true;
};

}  // namespace

bool select_entries(Parts& parts, device::Queue& queue, Destination& gpu, Destination* cpu,
                    int threads, const std::function<void()>& checkpoint) {
  const std::array destinations{&gpu, cpu};
  Selector selector(parts, std::span(destinations).first(cpu != nullptr ? 2 : 1), threads);
  Index entry_bytes = 0;
  for (const auto& column : gpu.columns) entry_bytes += column.item_bytes;
  const Index entries = parts.entries();
  Index read = 0;
  queue.staging(entries * entry_bytes)
      .send(gpu.columns, [&](device::Staging::Slot slot, Index capacity) -> std::optional<Index> {
        if (read == entries || !selector.is_valid()) return std::nullopt;
        checkpoint();
        const Index first = std::exchange(read, std::min(read + capacity, entries));
        return selector.run({first, read}, slot);
      });
  return selector.is_valid();
}

}  // namespace yoke::transpose
