#include "io/formats/npz.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <numeric>

#include "core/text.hpp"
#include "io/formats/npy.hpp"
#include "io/pack.hpp"
#include "yoke/transpose.hpp"

namespace yoke::io {
namespace {

class NpzReader {
 public:
  explicit NpzReader(const Job& job) : job_(job) {}

  /// The members come in any order, so all are loaded before any is interpreted.
  void load(const std::string& name, Input& bytes) {
    if (!is_npz_member(name)) return;
    NpyArray array(bytes, name, job_);
    if (name == "format.npy") {
      format_ = array.read_text();
    } else if (name == "_is_array.npy") {
      file_.layout.is_array = true;
    } else if (name == "data.npy") {
      data_ = array.read_dense();
    } else {
      if (name != "shape.npy") file_.layout.has_wide_indices |= array.item_bytes() == 8;
      integers_[name] = {array.shape(), array.is_fortran_order(), array.read_integers()};
    }
  }

  EntryFile read() && {
    if (format_.empty()) {
      job_.reject("this zip archive is not from scipy.sparse.save_npz; for a dense array use .npy");
    }
    read_shape();
    if (format_ == "coo") {
      read_coordinates();
    } else if (format_ == "csr" || format_ == "csc") {
      read_compressed(format_ == "csr" ? 0 : 1);
    } else if (format_ == "bsr") {
      read_blocks();
    } else if (format_ == "dia") {
      read_diagonals();
    } else {
      job_.reject(fmt::format("the format {} is not csr, csc, coo, bsr or dia", quote(format_)));
    }
    file_.is_rewritable = format_ != "bsr" && format_ != "dia";
    if (file_.is_rewritable) file_.layout.format = format_;
    return std::move(file_);
  }

 private:
  struct Integers {
    std::vector<Index> shape;
    bool is_fortran_order = false;
    std::vector<Index> items;
  };

  Integers& member(const std::string& name) {
    if (!integers_.contains(name)) job_.reject(fmt::format("the archive lacks {}", name));
    return integers_.at(name);
  }

  void require_within(const std::vector<Index>& items, Range allowed, std::string_view name) const {
    const auto bad =
        std::ranges::find_if(items, [&](Index k) { return k < allowed.begin || k >= allowed.end; });
    if (bad == items.end()) return;
    job_.reject(fmt::format("{} holds {} as item {}, which is not in the range from {} to {}", name,
                            *bad, bad - items.begin(), allowed.begin, allowed.end - 1));
  }

  /// `count` integers, all within `allowed`.
  std::vector<Index> take_list(const std::string& name, Index count, Range allowed) {
    Integers& array = member(name);
    if (array.shape != std::vector{count}) {
      job_.reject(fmt::format("{} should be a list of {} integers", name, count));
    }
    require_within(array.items, allowed, name);
    return std::move(array.items);
  }

  /// SciPy allows unused items after those that the pointers reach.
  std::vector<Index> take_pointers(Index lines, Index items) {
    std::vector<Index> starts =
        take_list("indptr.npy", std::min(lines, max_count) + 1, {0, items + 1});
    if (starts.front() != 0 || !std::ranges::is_sorted(starts)) {
      job_.reject("indptr.npy does not rise from 0");
    }
    return starts;
  }

  void read_shape() {
    const std::vector<Index>& shape = member("shape.npy").items;
    if (shape.empty() || shape.size() > most_tensor_modes || std::ranges::min(shape) < 0) {
      job_.reject(fmt::format("shape.npy should be a list of 1 to {} lengths", most_tensor_modes));
    }
    if (shape.size() != 2 && (format_ != "coo" || !integers_.contains("coords.npy"))) {
      job_.reject(
          fmt::format("a shape of order {} needs the format coo, and coords.npy", shape.size()));
    }
    list_ = EntryList::empty(shape, data_.list.type);
  }

  [[nodiscard]] const std::vector<Index>& data_shape(std::size_t dimensions) const {
    if (data_.list.type.is_pattern()) job_.reject("the archive lacks data.npy");
    if (data_.list.shape.size() != dimensions) {
      job_.reject("data.npy has the wrong number of dimensions");
    }
    return data_.list.shape;
  }

  /// The place in data.npy of the item with these subscripts.
  [[nodiscard]] Index item_at(std::initializer_list<Index> subscripts) const {
    Index item = 0;
    for (std::size_t k = 0; k < subscripts.size(); ++k) {
      const std::size_t axis = data_.is_by_rows ? k : subscripts.size() - 1 - k;
      item = item * data_.list.shape[axis] + subscripts.begin()[axis];
    }
    return item;
  }

  void read_coordinates() {
    const Index items = data_shape(1)[0];
    if (integers_.contains("coords.npy")) {
      read_coordinate_table(member("coords.npy"), items);
    } else {
      list_.coordinates[0] = take_list("row.npy", items, {0, list_.shape[0]});
      list_.coordinates[1] = take_list("col.npy", items, {0, list_.shape[1]});
    }
    list_.values = std::move(data_.list.values);
  }

  /// The table has a row for each mode.
  void read_coordinate_table(const Integers& table, Index items) {
    const Index order = list_.order();
    if (table.shape != std::vector{order, items}) {
      job_.reject(fmt::format("coords.npy should have the shape ({}, {})", order, items));
    }
    list_.reserve(items, job_);
    for (Index mode = 0; mode < order; ++mode) {
      std::vector<Index>& coordinates = list_.coordinates[mode];
      for (Index k = 0; k < items; ++k) {
        coordinates.push_back(
            table.items[table.is_fortran_order ? k * order + mode : mode * items + k]);
      }
      require_within(coordinates, {0, list_.shape[mode]},
                     fmt::format("row {} of coords.npy", mode));
    }
  }

  void read_compressed(int major) {
    const Index items = data_shape(1)[0];
    const std::vector<Index> starts = take_pointers(list_.shape[major], items);
    Integers& indices = member("indices.npy");
    if (indices.shape == std::vector{items}) {
      indices.items.resize(indices.shape[0] = starts.back());
    }
    list_.coordinates[1 - major] =
        take_list("indices.npy", starts.back(), {0, list_.shape[1 - major]});
    list_.coordinates[major] = expand_starts(starts, job_);
    list_.values = std::move(data_.list.values);
    list_.resize(starts.back());
  }

  /// Rows of dense blocks, compressed as csr is.
  void read_blocks() {
    const std::vector<Index>& sizes = data_shape(3);
    const Index height = sizes[1];
    const Index width = sizes[2];
    if (height == 0 || width == 0 || list_.shape[0] % height != 0 || list_.shape[1] % width != 0) {
      job_.reject(fmt::format("blocks of {} x {} do not tile the matrix", height, width));
    }
    const std::vector<Index> rows =
        expand_starts(take_pointers(list_.shape[0] / height, sizes[0]), job_);
    const std::vector<Index> cols = take_list("indices.npy", sizes[0], {0, list_.shape[1] / width});
    list_.reserve(std::ssize(rows) * height * width, job_);
    for (Index block = 0; block < std::ssize(rows); ++block) {
      for (Index i = 0; i < height; ++i) {
        for (Index j = 0; j < width; ++j) {
          list_.append(std::array{rows[block] * height + i, cols[block] * width + j}, data_.list,
                       item_at({block, i, j}));
        }
      }
    }
  }

  /// data[k, j] is the entry at (j - offsets[k], j). Its zeros are padding, not entries.
  void read_diagonals() {
    const std::vector<Index>& sizes = data_shape(2);
    const std::vector<Index> offsets = take_list("offsets.npy", sizes[0], {-max_count, max_count});
    list_.reserve(sizes[0] * sizes[1], job_);
    for (Index k = 0; k < sizes[0]; ++k) {
      for (Index col = 0; col < std::min(list_.shape[1], sizes[1]); ++col) {
        const Index row = col - offsets[k];
        const Index item = item_at({k, col});
        if (row < 0 || row >= list_.shape[0] || data_.list.number(item) == 0.0) continue;
        list_.append(std::array{row, col}, data_.list, item);
      }
    }
  }

  const Job& job_;
  std::string format_;
  EntryFile data_;
  std::map<std::string, Integers> integers_;
  EntryFile file_{.format = EntryFormat::npz, .first_index = 0};
  EntryList& list_ = file_.list;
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

bool is_npz_member(std::string_view path) {
  constexpr auto names = std::to_array<std::string_view>(
      {"format.npy", "shape.npy", "data.npy", "indices.npy", "indptr.npy", "row.npy", "col.npy",
       "coords.npy", "offsets.npy", "_is_array.npy"});
  return std::ranges::find(names, path) != names.end();
}

EntryFile read_npz(Input& first, Unpacker& files, const Job& job) {
  NpzReader reader(job);
  for (Input* bytes = &first; bytes != nullptr; bytes = files.next()) {
    reader.load(files.path(), *bytes);
  }
  return std::move(reader).read();
}

std::string write_npz(const EntryList& list, const NpzLayout& layout, const Job& job) {
  const Index greatest = std::max(std::ranges::max(list.shape), list.entries());
  const bool wide = layout.has_wide_indices || greatest > std::numeric_limits<std::int32_t>::max();
  Packer archive(job);
  const auto add_indices = [&](const std::string& name, const std::vector<Index>& indices) {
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
