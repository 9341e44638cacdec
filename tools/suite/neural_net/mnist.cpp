#include "suite/neural_net/mnist.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/unpack.hpp"
#include "yoke/error.hpp"

namespace yoke::suite::neural_net {
namespace {

namespace fs = std::filesystem;

Index read_big_endian(io::Input& input, const io::Job& job) {
  std::array<char, 4> bytes{};
  if (input.read(bytes) < bytes.size()) job.reject("it ends inside its header");
  Index value = 0;
  for (const char byte : bytes) value = value << 8 | static_cast<unsigned char>(byte);
  return value;
}

/// Labels have one axis, and images three.
std::string read_items(io::Input& input, int axes, Index count, const io::Job& job) {
  const std::string_view items = axes == 1 ? "labels" : "images";
  constexpr Index unsigned_bytes = 0x800;
  if (read_big_endian(input, job) != unsigned_bytes + axes) {
    job.reject(fmt::format("it is not an IDX file of {} in unsigned bytes", items));
  }
  const Index held = read_big_endian(input, job);
  for (int axis = 1; axis < axes; ++axis) {
    if (read_big_endian(input, job) != side) job.reject("its images are not of 28 x 28 pixels");
  }
  if (held < count) job.reject(fmt::format("it has {} {}, but {} are needed", held, items, count));

  const Index item_bytes = axes == 1 ? 1 : pixels;
  std::string bytes(count * item_bytes, '\0');
  if (input.read(bytes) < bytes.size() || !input.skip((held - count) * item_bytes)) {
    job.reject(fmt::format("it is cut short: its header says {} {}", held, items));
  }
  if (!input.peek(1).empty()) job.reject(fmt::format("it goes on after its {} {}", held, items));
  return bytes;
}

std::string read_unpacked(io::Input& input, int axes, Index count, const io::Job& job) {
  return read_items(*io::open_unpacked(input, job), axes, count, job);
}

/// Some archivers unpack "-idx3-ubyte.gz" as ".idx3-ubyte".
fs::path find_file(const fs::path& folder, std::string_view set, std::string_view items, int axes) {
  for (const char* ending : {"", ".gz"}) {
    for (const char joint : {'-', '.'}) {
      fs::path file = folder / fmt::format("{}-{}{}idx{}-ubyte{}", set, items, joint, axes, ending);
      if (std::error_code ignored; fs::is_regular_file(file, ignored)) return file;
    }
  }
  throw InputError(fmt::format("{} is not a folder that has {}-{}-idx{}-ubyte, with or without .gz",
                               folder.string(), set, items, axes));
}

}  // namespace

std::vector<float> read_images(io::Input& input, Index count, const io::Job& job) {
  const std::string bytes = read_unpacked(input, 3, count, job);
  std::vector<float> images(bytes.size());
  std::ranges::transform(bytes, images.begin(),
                         [](unsigned char byte) { return static_cast<float>(byte) / 255; });
  return images;
}

std::vector<int> read_labels(io::Input& input, Index count, const io::Job& job) {
  std::vector<int> labels;
  for (const char byte : read_unpacked(input, 1, count, job)) {
    const int label = labels.emplace_back(static_cast<unsigned char>(byte));
    if (label >= classes) {
      job.reject(fmt::format("label {} is {}, which is not a digit", labels.size(), label));
    }
  }
  return labels;
}

Digits read_mnist(const fs::path& folder, std::string_view set, Index count) {
  const auto from_file = [&](std::string_view items, int axes, auto read) {
    const io::ReadOptions options;
    const io::Job job(find_file(folder, set, items, axes).string(), "read", options);
    io::FileInput input(job.name(), job);
    return read(input, count, job);
  };
  return {from_file("images", 3, read_images), from_file("labels", 1, read_labels)};
}

}  // namespace yoke::suite::neural_net
