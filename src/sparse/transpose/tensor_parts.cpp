#include <algorithm>
#include <bit>

#include "core/streaming_copy.hpp"
#include "device/staging.hpp"
#include "sparse/transpose/gpu/staged.hpp"
#include "sparse/transpose/masks.hpp"
#include "sparse/transpose/parts.hpp"
#include "sparse/transpose/tensor.hpp"

namespace yoke::transpose {
namespace {

/// Neighbouring modes of the output as one, whose coordinate has a field of bits for each.
struct Key {
  Range modes;
  int bits = 0;
  Index greatest = 0;

  [[nodiscard]] Index bytes() const { return bits < 32 ? 4 : 8; }
};

// By the modes of the output.
Index length_of(const TensorJob& job, Index mode) {
  return job.pattern.shape[job.modes[mode]];
}
int field_bits(const TensorJob& job, Index mode) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(length_of(job, mode) - 1)));
}

std::vector<Key> keys_of(const TensorJob& job) {
  constexpr int key_bits = 62;  // so that a key's length is an `Index`
  std::vector<Key> keys;
  for (Index mode = 0; mode < std::ssize(job.modes); ++mode) {
    const int bits = field_bits(job, mode);
    if (keys.empty() || keys.back().bits + bits > key_bits) keys.push_back({{mode, mode}});
    Key& key = keys.back();
    key = {{key.modes.begin, mode + 1},
           key.bits + bits,
           key.greatest << bits | (length_of(job, mode) - 1)};
  }
  return keys;
}

class TensorParts final : public Parts {
 public:
  explicit TensorParts(const TensorJob& job) : job_(job), keys_(keys_of(job)) {
    for (const Key& key : keys_) {
      key_modes_.push_back(static_cast<int>(key_lengths_.size()));
      key_lengths_.push_back(key.greatest + 1);
    }
    prepare_output(job.output, job.values, entries());
  }

  [[nodiscard]] Index entries() const override { return job_.pattern.entries; }

  [[nodiscard]] std::vector<Index> item_bytes(Side side) const override {
    std::vector<Index> bytes;
    if (side == Side::gpu) {
      for (const Key& key : keys_) bytes.push_back(key.bytes());
    } else {
      for (const IndexArray mode : job_.pattern.coordinates) bytes.push_back(index_bytes(mode));
    }
    bytes.push_back(static_cast<Index>(job_.values.bytes));
    return bytes;
  }

  void read(Piece& piece) const override {
    const Index first = piece.entries.begin;
    const Index count = piece.entries.size();
    auto& [for_gpu, for_cpu] = piece.columns;
    for_gpu.clear();
    for_cpu.clear();
    piece.room.resize(count * keys_.size());
    piece.is_valid = true;
    for (const Key& key : keys_) {
      auto* const room = reinterpret_cast<std::byte*>(&piece.room[count * for_gpu.size()]);
      const IndexOutput packed = indices_at(room, key.bytes());
      if (!pack(key, piece.entries, packed)) piece.is_valid = false;
      if (for_gpu.empty()) piece.keys = as_input(packed);
      for_gpu.push_back(room);
    }
    for (const IndexArray mode : job_.pattern.coordinates)
      for_cpu.push_back(static_cast<const std::byte*>(indices_from(mode, first).data()));
    for (auto& columns : piece.columns) columns.push_back(source_at(job_.values, first));
  }

  [[nodiscard]] bool precedes(Index a, Index b) const override {
    for (const int mode : job_.modes) {
      const IndexArray at = job_.pattern.coordinates[mode];
      if (index_at(at, a) != index_at(at, b)) return index_at(at, a) < index_at(at, b);
    }
    return a < b;
  }

  [[nodiscard]] Index gpu_bytes(const gpu::Sorter& sorter, const Part& part,
                                Index count) const override {
    gpu::Arena arena;
    const OnGpu own(*this, {part, {0, count}, std::vector<std::byte*>(keys_.size() + 1)}, arena);
    return arena.used() + sorter.scratch_bytes(own.job);
  }

  [[nodiscard]] double cpu_bytes(Index count) const override {
    return bytes_to_permute_modes(count);
  }

  void sort_on_gpu(gpu::Sorter& sorter, const Selection& selection, std::byte* memory,
                   int threads) const override {
    gpu::Arena arena(memory);
    const OnGpu own(*this, selection, arena);
    gpu::sort_valid(sorter, own.job, arena);
    const double bytes = own.job.bytes() / 2;
    sorter.step({.name = "download", .bytes = bytes}, [&] {
      sorter.queue()
          .staging(static_cast<Index>(bytes))
          .receive(own.sorted, selection.place.size(),
                   [&](device::Staging::Slot slot, Range items) {
                     for_each_task(ceil_div(items.size(), batch), threads, [&](Index k, int) {
                       unpack(slot, {k * batch, std::min((k + 1) * batch, items.size())},
                              selection.place.begin + items.begin);
                     });
                   });
    });
    sorter.finish();
  }

  void sort_on_cpu(const Selection& selection, int threads, const Poll& poll) const override {
    const Index first = selection.place.begin;
    std::vector<IndexArray> from;
    std::vector<IndexOutput> to;
    for (std::size_t k = 0; k < job_.modes.size(); ++k) {
      from.push_back(
          as_input(indices_at(selection.columns[k], index_bytes(job_.pattern.coordinates[k]))));
      to.push_back(indices_from(job_.output[k], first));
    }
    const MovedValues values =
        moved(job_.values, selection.columns.back(), target_at(job_.values, first));
    permute_modes({job_.pattern.shape, selection.place.size(), from}, job_.modes, to, values,
                  threads, poll);
    conjugate_output(values, selection.place.size(), threads);
  }

 private:
  static constexpr Index batch = 4096;

  /// The job of sorting a tensor whose modes are the keys.
  struct OnGpu {
    OnGpu(const TensorParts& parts, const Selection& selection, gpu::Arena& arena) {
      const Index count = selection.place.size();
      for (const Index bytes : parts.item_bytes(Side::gpu))
        sorted.push_back({arena.take_bytes(count * bytes), bytes});
      for (std::size_t k = 0; k < parts.keys_.size(); ++k) {
        from.push_back(as_input(indices_at(selection.columns[k], sorted[k].item_bytes)));
        to.push_back(indices_at(sorted[k].items, sorted[k].item_bytes));
      }
      job = {{parts.key_lengths_, count, from, Memory::device},
             parts.key_modes_,
             to,
             moved(parts.job_.values, selection.columns.back(), sorted.back().items)};
    }

    std::vector<device::Staging::Column> sorted;
    std::vector<IndexArray> from;
    std::vector<IndexOutput> to;
    TensorJob job;
  };

  /// Returns whether the coordinates are in range. The modes take short turns, since a core needs
  /// several streams to draw its bandwidth.
  [[nodiscard]] bool pack(const Key& key, Range entries, IndexOutput packed) const {
    constexpr Index turn = 256;
    bool are_valid = true;
    for (Index first = entries.begin; first < entries.end; first += turn) {
      const Index count = std::min(turn, entries.end - first);
      for (Index mode = key.modes.begin; mode < key.modes.end; ++mode) {
        const IndexArray own = indices_from(job_.pattern.coordinates[job_.modes[mode]], first);
        append_field(own, count, field_bits(job_, mode), mode == key.modes.begin,
                     indices_from(packed, first - entries.begin));
        are_valid = are_valid && are_below(own, count, length_of(job_, mode));
      }
    }
    return are_valid;
  }

  /// Some of a slot's entries, whose first belongs at `place`.
  void unpack(device::Staging::Slot slot, Range own, Index place) const {
    alignas(Index) std::array<std::byte, batch * sizeof(Index)> room;
    for (std::size_t k = 0; k < keys_.size(); ++k) {
      const IndexArray packed =
          as_input(indices_from(indices_at(slot[k], keys_[k].bytes()), own.begin));
      int low = keys_[k].bits;
      for (Index mode = keys_[k].modes.begin; mode < keys_[k].modes.end; ++mode) {
        const IndexOutput to = indices_from(job_.output[mode], place + own.begin);
        low -= field_bits(job_, mode);
        extract_field(packed, own.size(), low, field_bits(job_, mode),
                      indices_at(room.data(), index_bytes(to)));
        streaming_copy(room.data(), static_cast<std::byte*>(to.data()),
                       own.size() * index_bytes(to));
      }
    }
    const auto bytes = static_cast<Index>(job_.values.bytes);
    if (bytes > 0)
      streaming_copy(slot.back() + own.begin * bytes, target_at(job_.values, place + own.begin),
                     own.size() * bytes);
  }

  const TensorJob& job_;
  std::vector<Key> keys_;
  std::vector<Index> key_lengths_;
  std::vector<int> key_modes_;
};

}  // namespace

std::unique_ptr<Parts> parts_of(const TensorJob& job) {
  return std::make_unique<TensorParts>(job);
}

double packed_bytes(const TensorJob& job) {
  if (job.pattern.entries == 0 || std::ranges::min(job.pattern.shape) == 0) return 0;
  auto bytes = static_cast<Index>(job.values.bytes);
  for (const Key& key : keys_of(job)) bytes += key.bytes();
  return real_product(2, job.pattern.entries, bytes);
}

}  // namespace yoke::transpose
