#include "io/formats/npz_entries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/text.hpp"
#include "io/archives/zip.hpp"
#include "io/formats/npy.hpp"
#include "yoke/transpose.hpp"

namespace yoke::io {
namespace {

class NpzEntryReader {
 public:
  NpzEntryReader(std::string_view bytes, NpzLayout& layout, const Job& job)
      : archive_(bytes, job), layout_(layout), job_(job) {}

  EntryList read() && {
    if (!archive_.contains("format.npy")) {
      job_.reject("this zip archive is not from scipy.sparse.save_npz");
    }
    layout_.format = Member(*this, "format.npy").array.read_text();
    layout_.is_array = archive_.contains("_is_array.npy");
    if (layout_.format != "coo" && layout_.format != "csr" && layout_.format != "csc") {
      job_.reject(fmt::format("the format {} is not csr, csc or coo; convert it with tocsr()",
                              quote(layout_.format)));
    }
    read_shape();
    const Index items = read_values();
    if (layout_.format != "coo") {
      read_compressed(layout_.format == "csr" ? 0 : 1, items);
    } else if (archive_.contains("coords.npy")) {
      read_coordinate_table(items);
    } else {
      require_matrix();
      list_.coordinates[0] = read_indices("row.npy", items);
      list_.coordinates[1] = read_indices("col.npy", items);
    }
    for (int mode = 0; mode < list_.order(); ++mode) require_within_shape(mode);
    return std::move(list_);
  }

 private:
  struct Member {
    Member(const NpzEntryReader& reader, const std::string& name)
        : input(reader.archive_.open(name)), array(*input, name, reader.job_) {}

    std::unique_ptr<Input> input;
    NpyArray array;
  };

  void read_shape() {
    Member shape(*this, "shape.npy");
    list_.shape = shape.array.read_integers();
    if (list_.shape.empty() || list_.shape.size() > most_tensor_modes ||
        std::ranges::min(list_.shape) < 0) {
      shape.array.reject(fmt::format("should be a list of 1 to {} lengths", most_tensor_modes));
    }
    list_.coordinates.resize(list_.shape.size());
  }

  /// Returns how many there are.
  Index read_values() {
    Member data(*this, "data.npy");
    if (data.array.shape().size() != 1) data.array.reject("has the wrong number of dimensions");
    list_.type = {static_cast<ValueType::Kind>(data.array.kind()), data.array.item_bytes()};
    job_.require_memory(real_product(data.array.shape()[0], list_.bytes_per_entry()),
                        "its entries");
    list_.values = data.array.read_bytes();
    return data.array.shape()[0];
  }

  std::vector<Index> read_indices(const std::string& name, Index count) {
    Member indices(*this, name);
    if (indices.array.shape() != std::vector{count}) {
      indices.array.reject(fmt::format("should be a list of {} integers", count));
    }
    layout_.has_wide_indices |= indices.array.item_bytes() == 8;
    return indices.array.read_integers();
  }

  /// coords.npy has a row for each mode.
  void read_coordinate_table(Index items) {
    Member coords(*this, "coords.npy");
    const Index order = list_.order();
    if (coords.array.shape() != std::vector{order, items}) {
      coords.array.reject(fmt::format("should have the shape ({}, {})", order, items));
    }
    layout_.has_wide_indices = coords.array.item_bytes() == 8;
    const std::vector<Index> table = coords.array.read_integers();
    const bool by_entries = coords.array.is_fortran_order();
    list_.reserve(items, job_);
    for (Index mode = 0; mode < order; ++mode) {
      for (Index k = 0; k < items; ++k) {
        list_.coordinates[mode].push_back(table[by_entries ? k * order + mode : mode * items + k]);
      }
    }
  }

  /// SciPy allows unused items after those that the pointers reach.
  void read_compressed(int major, Index items) {
    require_matrix();
    const Index lines = std::min(list_.shape[major], max_count);
    const std::vector<Index> starts = read_indices("indptr.npy", lines + 1);
    if (starts.front() != 0 || starts.back() > items || !std::ranges::is_sorted(starts)) {
      job_.reject(fmt::format("indptr.npy does not rise from 0 to at most {}", items));
    }
    list_.coordinates[1 - major] = read_indices("indices.npy", items);
    list_.coordinates[1 - major].resize(starts.back());
    list_.values.resize(starts.back() * list_.type.bytes);
    list_.coordinates[major].reserve(starts.back());
    for (Index line = 0; line < lines; ++line) {
      list_.coordinates[major].resize(starts[line + 1], line);
    }
  }

  void require_matrix() const {
    if (list_.order() == 2) return;
    job_.reject(
        fmt::format("a shape of order {} needs the format coo, and coords.npy", list_.order()));
  }

  void require_within_shape(int mode) const {
    const std::vector<Index>& coordinates = list_.coordinates[mode];
    const Index length = list_.shape[mode];
    const auto bad =
        std::ranges::find_if(coordinates, [&](Index k) { return k < 0 || k >= length; });
    if (bad == coordinates.end()) return;
    job_.reject(
        fmt::format("entry {} has the coordinate {} in mode {}, whose length is {} (all "
                    "counted from 0)",
                    bad - coordinates.begin(), *bad, mode, length));
  }

  ZipReader archive_;
  NpzLayout& layout_;
  const Job& job_;
  EntryList list_;
};

std::string write_indices(const std::vector<Index>& indices, const std::vector<Index>& shape,
                          bool wide, const Job& job) {
  if (wide) return write_npy(std::as_bytes(std::span(indices)), "i8", shape, job);
  job.require_memory(real_product(indices.size(), sizeof(std::int32_t)), "its indices");
  const std::vector<std::int32_t> narrow(indices.begin(), indices.end());
  return write_npy(std::as_bytes(std::span(narrow)), "i4", shape, job);
}

std::vector<Index> line_starts(const EntryList& list, int major, const Job& job) {
  job.require_memory(real_product(list.shape[major], sizeof(Index)), "its indptr");
  std::vector<Index> starts(list.shape[major] + 1);
  for (const Index line : list.coordinates[major]) ++starts[line + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

/// A row for each mode, in Fortran's order.
std::vector<Index> coordinate_table(const EntryList& list, const Job& job) {
  job.require_memory(real_product(list.entries(), list.order(), sizeof(Index)), "its coords");
  std::vector<Index> table;
  table.reserve(list.entries() * list.order());
  for (Index entry = 0; entry < list.entries(); ++entry) {
    for (const std::vector<Index>& mode : list.coordinates) table.push_back(mode[entry]);
  }
  return table;
}

}  // namespace

EntryList read_npz_entries(Input& input, NpzLayout& layout, const Job& job) {
  const std::string bytes = input.read_all(job);
  return NpzEntryReader(bytes, layout, job).read();
}

std::string write_npz_entries(const EntryList& list, const NpzLayout& layout, const Job& job) {
  const Index greatest = std::max(std::ranges::max(list.shape), list.entries());
  const bool wide = layout.has_wide_indices || greatest > std::numeric_limits<std::int32_t>::max();
  ZipWriter archive(job);
  const auto add_indices = [&](std::string_view name, const std::vector<Index>& indices) {
    archive.add(name, write_indices(indices, {std::ssize(indices)}, wide, job));
  };
  archive.add("format.npy", write_npy(layout.format, job));
  archive.add("shape.npy", write_npy(list.shape, job));
  if (layout.format != "coo") {
    const int major = layout.format == "csr" ? 0 : 1;
    add_indices("indptr.npy", line_starts(list, major, job));
    add_indices("indices.npy", list.coordinates[1 - major]);
  } else if (list.order() == 2) {
    add_indices("row.npy", list.coordinates[0]);
    add_indices("col.npy", list.coordinates[1]);
  } else {
    archive.add("coords.npy", write_indices(coordinate_table(list, job),
                                            {list.order(), list.entries()}, wide, job));
  }
  const std::string type = fmt::format("{}{}", static_cast<char>(list.type.kind), list.type.bytes);
  archive.add("data.npy",
              write_npy(std::as_bytes(std::span(list.values)), type, {list.entries()}, job));
  if (layout.is_array || list.order() != 2) {
    constexpr std::byte yes[] = {std::byte{1}};
    archive.add("_is_array.npy", write_npy(yes, "b1", {}, job));
  }
  return std::move(archive).finish();
}

}  // namespace yoke::io
