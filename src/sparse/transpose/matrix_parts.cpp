#include <bit>

#include "sparse/transpose/gpu/staged.hpp"
#include "sparse/transpose/masks.hpp"
#include "sparse/transpose/matrix.hpp"
#include "sparse/transpose/parts.hpp"

namespace yoke::transpose {
namespace {

/// A part is a matrix of a range of the indices, counted from its first. The index at a cut may
/// have entries in both parts.
class MatrixParts final : public Parts {
 public:
  explicit MatrixParts(const MatrixJob& job) : job_(job) {
    for (Array<std::byte>& starts : starts_) starts.resize(starts_bytes());
    prepare_output({&job.output.indices, 1}, job.values, job.entries);
  }

  [[nodiscard]] Index entries() const override { return job_.entries; }

  [[nodiscard]] std::vector<Index> item_bytes(Side /*side*/) const override {
    return {index_bytes(job_.pattern.indices), static_cast<Index>(job_.values.bytes)};
  }

  void read(Piece& piece) const override {
    piece.keys = indices_from(job_.pattern.indices, piece.entries.begin);
    piece.is_valid = are_below(piece.keys, piece.entries.size(), job_.pattern.length);
    for (auto& columns : piece.columns) {
      columns = {static_cast<const std::byte*>(piece.keys.data()),
                 source_at(job_.values, piece.entries.begin)};
    }
  }

  [[nodiscard]] bool precedes(Index a, Index b) const override {
    return std::pair(index_at(job_.pattern.indices, a), a) <
           std::pair(index_at(job_.pattern.indices, b), b);
  }

  [[nodiscard]] const std::byte* renumbered(const Part& part, const std::byte* items, Index count,
                                            std::byte* room) const override {
    const Index first = indices_of(part).begin;
    if (first == 0) return items;
    with_indices(indices_at(room, index_bytes(job_.pattern.indices)), [=]<class Int>(Int* to) {
      const auto* const from = reinterpret_cast<const Int*>(items);
      for (Index k = 0; k < count; ++k) to[k] = from[k] - static_cast<Int>(first);
    });
    return room;
  }

  void note(Side side, Range entries, const std::uint64_t* mask, Range numbers) override {
    with_indices(job_.pattern.starts, [&]<class Int>(const Int* starts) {
      write_starts(starts, entries, mask, numbers,
                   reinterpret_cast<Int*>(starts_.at(static_cast<int>(side)).data()));
    });
  }

  [[nodiscard]] Index gpu_bytes(const gpu::Sorter& sorter, const Part& part,
                                Index count) const override {
    gpu::Arena arena;
    const MatrixJob own = on_gpu({part, {0, count}, {nullptr, nullptr}}, arena);
    return arena.used() + sorter.scratch_bytes(own);
  }

  [[nodiscard]] double cpu_bytes(Index count) const override {
    return real_product(2, starts_bytes()) + real_product(job_.pattern.length, 16) +
           real_product(count, 2 + index_bytes(job_.output.indices) + job_.values.bytes);
  }

  void sort_on_gpu(gpu::Sorter& sorter, const Selection& selection, std::byte* memory,
                   int threads) const override {
    gpu::Arena arena(memory);
    const MatrixJob own = on_gpu(selection, arena);
    const device::Copy starts{starts_[0].data(), memory, starts_[0].size()};
    gpu::upload(sorter, {&starts, 1}, threads);
    gpu::sort_valid(sorter, own, arena);

    const Index first = selection.place.begin;
    const auto count = static_cast<std::size_t>(own.entries);
    const IndexOutput indices = indices_from(job_.output.indices, first);
    gpu::download(
        sorter,
        std::array{
            device::Copy{indices_from(own.output.starts, 1).data(),
                         later_starts(selection.part).data(),
                         static_cast<std::size_t>((own.pattern.length - 1) *
                                                  index_bytes(own.output.starts))},
            device::Copy{own.output.indices.data(), indices.data(), count * index_bytes(indices)},
            device::Copy{own.values.to, target_at(job_.values, first), count * own.values.bytes}},
        threads);
    if (first > 0) place_starts(selection, as_input(later_starts(selection.part)), threads);
  }

  void sort_on_cpu(const Selection& selection, int threads, const Poll& poll) const override {
    const Index first = selection.place.begin;
    const CompressedPattern pattern =
        pattern_of(selection, const_cast<std::byte*>(starts_[1].data()));
    const MovedValues values =
        moved(job_.values, selection.columns[1], target_at(job_.values, first));
    Array<Index> starts(pattern.length + 1);
    MatrixTransposer(pattern, threads)
        .run({starts.data(), indices_from(job_.output.indices, first)}, values, poll);
    conjugate_output(values, selection.place.size(), threads);
    place_starts(selection, starts.data() + 1, threads);
  }

 private:
  [[nodiscard]] Index starts_bytes() const {
    return (job_.pattern.lines + 1) * index_bytes(job_.pattern.starts);
  }

  /// Until the input is found valid, a cut may be at any index.
  [[nodiscard]] Range indices_of(const Part& part) const {
    const Index last = job_.pattern.length - 1;
    const auto index_of = [&](Index entry) {
      return std::clamp<Index>(index_at(job_.pattern.indices, entry), 0, last);
    };
    return {part.first ? index_of(*part.first) : 0, (part.end ? index_of(*part.end) : last) + 1};
  }

  /// Of the lines that start among the entries, or at their end if that is the last.
  template <class Int>
  void write_starts(const Int* starts, Range entries, const std::uint64_t* mask, Range numbers,
                    Int* own) const {
    const Index lines = job_.pattern.lines;
    Index line = std::lower_bound(starts, starts + lines, entries.begin) - starts;
    Index word = 0;
    for (Index before = numbers.begin; starts[line] < entries.end; ++line) {
      const Index k = starts[line] - entries.begin;
      for (; word < k / mask_bits; ++word) before += std::popcount(mask[word]);
      set_index(own, line,
                before + std::popcount(mask[word] & ~(~std::uint64_t{0} << k % mask_bits)));
    }
    if (entries.end == job_.entries)
      std::fill(own + line, own + lines + 1, static_cast<Int>(numbers.end));
  }

  [[nodiscard]] CompressedPattern pattern_of(const Selection& selection, std::byte* starts) const {
    return {job_.pattern.lines, indices_of(selection.part).size(),
            as_input(indices_at(starts, index_bytes(job_.pattern.starts))),
            as_input(indices_at(selection.columns[0], index_bytes(job_.pattern.indices)))};
  }

  /// The starts of its input come first in the arena.
  MatrixJob on_gpu(const Selection& selection, gpu::Arena& arena) const {
    const Index count = selection.place.size();
    CompressedPattern pattern = pattern_of(selection, arena.take_bytes(starts_bytes()));
    pattern.memory = Memory::device;
    const auto take = [&](IndexOutput like, Index items) {
      return indices_at(arena.take_bytes(items * index_bytes(like)), index_bytes(like));
    };
    return {pattern,
            {take(job_.output.starts, pattern.length + 1), take(job_.output.indices, count)},
            count,
            moved(job_.values, selection.columns[1],
                  arena.take_bytes(count * static_cast<Index>(job_.values.bytes)))};
  }

  /// A part has the starts of its indices but the first.
  [[nodiscard]] IndexOutput later_starts(const Part& part) const {
    return indices_from(job_.output.starts, indices_of(part).begin + 1);
  }

  /// From those within the part.
  void place_starts(const Selection& selection, IndexArray own, int threads) const {
    with_indices(later_starts(selection.part), [&](auto* to) {
      with_indices(own, [&](const auto* from) {
        for_each_index(indices_of(selection.part).size() - 1, threads,
                       [&](Index k) { set_index(to, k, selection.place.begin + from[k]); });
      });
    });
  }

  const MatrixJob& job_;
  std::array<Array<std::byte>, 2> starts_;  ///< of each side's part of the input
};

}  // namespace

std::unique_ptr<Parts> parts_of(const MatrixJob& job) {
  return std::make_unique<MatrixParts>(job);
}

}  // namespace yoke::transpose
