#pragma once

// A transposition of host arrays as parts that devices finish apart. A part is a range of the
// result, so it is written where it belongs and nothing is merged. Its entries are picked from the
// input on their way to the device.

#include <memory>
#include <vector>

#include "core/array.hpp"
#include "sparse/transpose/gpu/sorter.hpp"

namespace yoke::transpose {

enum class Side : std::uint8_t { gpu, cpu };

/// From the place of one of the input's entries in the result, up to that of another. Without an
/// entry the part reaches to that end of the result.
struct Part {
  std::optional<Index> first;
  std::optional<Index> end;
};

/// The entries of a part, in the input's order, in one side's memory.
struct Selection {
  Part part;
  Range place;  ///< in the result
  std::vector<std::byte*> columns;
};

/// Some neighbouring entries of the input.
struct Piece {
  Range entries;
  IndexArray keys;  ///< the result is in their order, but for ties
  bool is_valid = true;
  std::array<std::vector<const std::byte*>, 2> columns;  ///< for each side
  Array<Index> room;                                     ///< for the keys
  Array<std::byte> compressed;
};

class Parts {
 public:
  virtual ~Parts() = default;

  [[nodiscard]] virtual Index entries() const = 0;

  /// Of the columns in which a side takes the entries.
  [[nodiscard]] virtual std::vector<Index> item_bytes(Side side) const = 0;

  /// Fills in the piece for its `entries`.
  virtual void read(Piece& piece) const = 0;

  /// Whether one entry comes before another in the result. Duplicates keep their order.
  [[nodiscard]] virtual bool precedes(Index a, Index b) const = 0;

  /// Some items of a part's first column as its side takes them: these, or else in `room`.
  [[nodiscard]] virtual const std::byte* renumbered(const Part& /*part*/, const std::byte* items,
                                                    Index /*count*/, std::byte* /*room*/) const {
    return items;
  }

  /// Is told that `mask` gave some of these entries to a side, as those `numbers` of its part.
  virtual void note(Side /*side*/, Range /*entries*/, const std::uint64_t* /*mask*/,
                    Range /*numbers*/) {}

  /// The memory that a side needs for so many entries, besides their columns.
  [[nodiscard]] virtual Index gpu_bytes(const gpu::Sorter& sorter, const Part& part,
                                        Index count) const = 0;
  [[nodiscard]] virtual double cpu_bytes(Index count) const = 0;

  /// These write the part of the result. The two may run at the same time.
  virtual void sort_on_gpu(gpu::Sorter& sorter, const Selection& selection, std::byte* memory,
                           int threads) const = 0;
  virtual void sort_on_cpu(const Selection& selection, int threads, const Poll& poll) const = 0;
};

/// Each part has all the lines, and so all their starts.
std::unique_ptr<Parts> parts_of(const MatrixJob& job);

/// The GPU gets the coordinates packed as keys, which takes fewer bytes over the bus.
std::unique_ptr<Parts> parts_of(const TensorJob& job);

/// What then crosses it, there and back.
double packed_bytes(const TensorJob& job);

}  // namespace yoke::transpose
