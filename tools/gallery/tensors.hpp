#pragma once

// The gallery's inputs for transposition. Entries come sorted, by rows or by one mode after
// another, and the random models have a few duplicates. The value of entry k is k + 1, so that a
// result shows where each came from. Nothing depends on the number of threads.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/array.hpp"
#include "io/entry_list.hpp"
#include "io/options.hpp"

namespace yoke::io {

struct TensorModel {
  enum class Kind : std::uint8_t {
    stencil,  ///< the 27-point stencil on a cube of `size` nodes a side
    uniform,  ///< `size` rows of `degree` entries, each in column size x u, for u uniform in [0, 1)
    skewed,   ///< likewise, in column size x u^4
    tensor,   ///< `size` entries, whose coordinate in each mode is its length x u^2
  };

  Kind kind = Kind::stencil;
  Index size = 1;
  Index degree = 27;
  std::span<const Index> lengths;  ///< of a tensor's modes
  std::uint64_t seed = 0;

  [[nodiscard]] std::vector<Index> shape() const;
  [[nodiscard]] Index entries() const;
};

struct NamedTensorModel {
  std::string_view name;
  TensorModel model;
  std::string_view description;
};

/// The matrices stencil, uniform and skewed, and the tensors uber, nips, lbnl and nell-2.
std::span<const NamedTensorModel> named_tensor_models();

/// Reads "stencil[,grid=N]", "uniform[,n=N][,degree=N][,seed=N]", the same for skewed, or
/// "TENSOR[,entries=N][,seed=N]", with or without "gallery:". Gives nothing for any other name, and
/// throws InputError for a bad setting. Every coordinate of the model fits in 32 bits.
std::optional<TensorModel> parse_tensor_model(std::string_view spelling);

/// A square matrix in CSR.
template <class Start>
struct GeneratedRows {
  Index n = 0;
  Array<Start> starts;
  Array<std::int32_t> indices;
  Array<double> values;
};

struct GeneratedCoordinates {
  std::vector<Index> shape;
  std::vector<Array<std::int32_t>> coordinates;  ///< for each mode
  Array<double> values;
};

// These throw MemoryError and Cancelled.

/// Throws InputError for a tensor, or if `Start`, of 32 or 64 bits, cannot count the entries.
template <class Start = std::int32_t>
GeneratedRows<Start> generate_rows(const TensorModel& model, const ReadOptions& options = {});

GeneratedCoordinates generate_coordinates(const TensorModel& model,
                                          const ReadOptions& options = {});

EntryList generate_entries(const TensorModel& model, const ReadOptions& options = {});

}  // namespace yoke::io
