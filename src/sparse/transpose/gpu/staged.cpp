#include "sparse/transpose/gpu/staged.hpp"

namespace yoke::transpose::gpu {
namespace {

using device::Copy;

/// Copies block the host, so long ones go in pieces between which the caller can cancel.
template <class Move>
void move_in_pieces(Sorter& sorter, const char* name, std::span<const Copy> copies, Move move) {
  constexpr std::size_t piece = std::size_t{1} << 30;
  double total = 0;
  for (const Copy& copy : copies) total += static_cast<double>(copy.line_bytes);
  sorter.step({.name = name, .bytes = total}, [&] {
    for (const Copy& copy : copies) {
      for (std::size_t done = 0; done < copy.line_bytes; done += piece) {
        if (done > 0) sorter.finish();
        move(Copy{static_cast<const std::byte*>(copy.from) + done,
                  static_cast<std::byte*>(copy.to) + done,
                  std::min(piece, copy.line_bytes - done)});
      }
    }
  });
}

}  // namespace

void* StagingBuffers::input(const void* array, Index bytes) {
  return uploads_
      .emplace_back(Copy{array, arena_.take_bytes(bytes), static_cast<std::size_t>(bytes)})
      .to;
}

void* StagingBuffers::output(void* array, Index bytes) {
  void* const room = arena_.take_bytes(bytes);
  downloads_.push_back({room, array, static_cast<std::size_t>(bytes)});
  return room;
}

IndexArray StagingBuffers::of(IndexArray indices, Index count) {
  return with_indices(indices, [&]<class Int>(const Int* typed) -> IndexArray {
    return static_cast<const Int*>(input(typed, count * index_bytes(indices)));
  });
}

IndexOutput StagingBuffers::of(IndexOutput indices, Index count) {
  return with_indices(indices, [&]<class Int>(Int* typed) -> IndexOutput {
    return static_cast<Int*>(output(typed, count * index_bytes(indices)));
  });
}

MovedValues StagingBuffers::of(const MovedValues& values, Index entries) {
  MovedValues staged = values;
  staged.from = input(values.from, entries * static_cast<Index>(values.bytes));
  staged.to = output(values.to, entries * static_cast<Index>(values.bytes));
  return staged;
}

MatrixJob StagingBuffers::of(const MatrixJob& job) {
  const auto& [lines, length, starts, indices, memory, entries] = job.pattern;
  return {{lines, length, of(starts, lines + 1), of(indices, job.entries), Memory::device},
          {of(job.output.starts, length + 1), of(job.output.indices, job.entries)},
          job.entries,
          of(job.values, job.entries)};
}

TensorJob StagingBuffers::of(const TensorJob& job) {
  const Index entries = job.pattern.entries;
  for (const IndexArray mode : job.pattern.coordinates) coordinates_.push_back(of(mode, entries));
  for (const IndexOutput mode : job.output) output_.push_back(of(mode, entries));
  return {{job.pattern.shape, entries, coordinates_, Memory::device},
          job.modes,
          output_,
          of(job.values, entries)};
}

void StagingBuffers::upload(Sorter& sorter, int threads) const {
  gpu::upload(sorter, uploads_, threads);
}

void StagingBuffers::download(Sorter& sorter, int threads) const {
  gpu::download(sorter, downloads_, threads);
}

void upload(Sorter& sorter, std::span<const Copy> copies, int threads) {
  move_in_pieces(sorter, "upload", copies,
                 [&](const Copy& copy) { sorter.queue().upload(copy, threads); });
}

void download(Sorter& sorter, std::span<const Copy> copies, int threads) {
  move_in_pieces(sorter, "download", copies,
                 [&](const Copy& copy) { sorter.queue().download(copy, threads); });
  sorter.finish();
}

}  // namespace yoke::transpose::gpu
