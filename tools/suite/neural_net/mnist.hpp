#pragma once

// MNIST's IDX files, plain or gzipped. All of these throw `InputError`.

#include <filesystem>
#include <string_view>

#include "io/input.hpp"
#include "suite/neural_net/network.hpp"

namespace yoke::suite::neural_net {

// The first `count` items. The file must hold just as many as its header says.
std::vector<float> read_images(io::Input& input, Index count, const io::Job& job);
std::vector<int> read_labels(io::Input& input, Index count, const io::Job& job);

/// The first `count` digits of the set "train" or "t10k" in a folder.
Digits read_mnist(const std::filesystem::path& folder, std::string_view set, Index count);

}  // namespace yoke::suite::neural_net
