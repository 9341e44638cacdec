// compare-transpose-gpu matrices|tensors [--seed N] [--first N] [--count N] [INPUT...], or scale:
// transposition of data that is on the GPU, as a Markdown table. Without INPUT the inputs are
// drawn from the seed. Matrices are compared with cuSPARSE and tensors with two sorts by CUB, whose
// results ours must equal. Each side's scratch is allocated off the clock.

#include "../gpu.hpp"

#include <cusparse.h>
#include <fmt/ranges.h>

#include "../cholesky/standard_set.hpp"
#include "device/context_state.hpp"
#include "drawn.hpp"
#include "gallery/named_input.hpp"
#include "gallery/tensors.hpp"
#include "gpu_kernels.hpp"

namespace yoke::bench {
namespace {

struct Inputs {
  Inputs(std::span<const std::string> arguments, int usual_count) : count(usual_count) {
    for (; arguments.size() >= 2; arguments = arguments.subspan(2)) {
      if (arguments[0] == "--seed") {
        seed = std::stoull(arguments[1]);
      } else if (arguments[0] == "--first") {
        first = std::stoi(arguments[1]);
      } else if (arguments[0] == "--count") {
        count = std::stoi(arguments[1]);
      } else {
        break;
      }
    }
    names.assign(arguments.begin(), arguments.end());
    if (!names.empty()) count = static_cast<int>(names.size());
  }

  std::uint64_t seed = 1;
  int first = 0;
  int count;
  std::vector<std::string> names;
};

class Ratios {
 public:
  double add(double ratio) {
    lowest_ = std::min(lowest_, ratio);
    return mean_.add(ratio);
  }
  [[nodiscard]] double mean() const { return mean_.value(); }
  [[nodiscard]] double lowest() const { return lowest_; }

 private:
  GeometricMean mean_;
  double lowest_ = std::numeric_limits<double>::infinity();
};

void require(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw DeviceError(cusparseGetErrorString(status));
}

template <class T>
void require_equal(const OnGpu<T>& ours, const OnGpu<T>& theirs) {
  if (!are_equal(ours.data(), theirs.data(), ours.bytes()))
    throw NumericalError("the results differ");
}

DrawnMatrix read_matrix(const std::string& input) {
  const std::string name = std::filesystem::path(input.substr(input.rfind(':') + 1)).stem().stem();
  if (const std::optional<io::TensorModel> model = io::parse_tensor_model(input)) {
    auto [n, starts, indices, values] = io::generate_rows(*model);
    return {name, n, n, std::move(starts), std::move(indices), std::move(values)};
  }
  const SparseMatrix a = io::read_general(input, {.threads = default_thread_count()},
                                          {.pattern = io::PatternValues::ones})
                             .matrix;
  return {name,
          a.cols,
          a.rows,
          {a.starts.begin(), a.starts.end()},
          {a.indices.begin(), a.indices.end()},
          drawing::numbered(a.entries())};
}

struct Compressed {
  OnGpu<int> starts;
  OnGpu<int> indices;
  OnGpu<double> values;
};

/// Returns the seconds, and the bytes of scratch.
std::pair<double, double> time_cusparse(device::Device& gpu, const Compressed& a,
                                        const Compressed& t) {
  cusparseHandle_t handle = nullptr;
  require(cusparseCreate(&handle));
  const std::unique_ptr<cusparseContext, decltype(&cusparseDestroy)> owner(handle, cusparseDestroy);
  const auto rows = static_cast<int>(a.starts.size() - 1);
  const auto cols = static_cast<int>(t.starts.size() - 1);
  const auto call = [&](auto function, auto last) {
    require(function(handle, rows, cols, static_cast<int>(a.indices.size()), a.values.data(),
                     a.starts.data(), a.indices.data(), t.values.data(), t.starts.data(),
                     t.indices.data(), CUDA_R_64F, CUSPARSE_ACTION_NUMERIC,
                     CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_CSR2CSC_ALG1, last));
  };
  std::size_t bytes = 0;
  call(cusparseCsr2cscEx2_bufferSize, &bytes);
  const OnGpu<std::byte> scratch(gpu, static_cast<Index>(bytes));
  return {median_gpu_seconds(21, [&] { call(cusparseCsr2cscEx2, scratch.data()); }),
          static_cast<double>(bytes)};
}

void compare_matrix(Context& context, const DrawnMatrix& matrix, Ratios& ratios) {
  device::Device& gpu = context.state().place({});
  const Index entries = std::ssize(matrix.indices);
  const Compressed a{{gpu, matrix.starts}, {gpu, matrix.indices}, {gpu, matrix.values}};
  const Compressed ours{{gpu, matrix.cols + 1}, {gpu, entries}, {gpu, entries}};
  const Compressed theirs{{gpu, matrix.cols + 1}, {gpu, entries}, {gpu, entries}};
  const CompressedPattern pattern{matrix.rows,      matrix.cols,    a.starts.data(),
                                  a.indices.data(), Memory::device, entries};
  const CompressedOutput output{ours.starts.data(), ours.indices.data()};
  const MovedValues values(a.values.data(), ours.values.data());

  const double copy = median_gpu_seconds(5, [&] {
    cudaMemcpyAsync(theirs.indices.data(), a.indices.data(), a.indices.bytes(), cudaMemcpyDefault);
    cudaMemcpyAsync(theirs.values.data(), a.values.data(), a.values.bytes(), cudaMemcpyDefault);
  });
  const auto [peer, peer_scratch] = time_cusparse(gpu, a, theirs);
  gpu.drop_workspace();
  const double own =
      median_gpu_seconds(21, [&] { transpose_matrix(context, pattern, output, values); });
  const auto own_scratch = static_cast<double>(gpu.workspace_bytes());
  require_equal(ours.starts, theirs.starts);
  require_equal(ours.indices, theirs.indices);
  require_equal(ours.values, theirs.values);

  const TransposePlan plan(context, pattern, output);
  const OnGpu<double> gathered(gpu, entries);
  const double planned =
      median_gpu_seconds(5, [&] { plan.apply({a.values.data(), gathered.data()}); });
  require_equal(gathered, theirs.values);
  const auto count = static_cast<double>(entries);
  fmt::print("| {} | {:.1f} | {:.3f} | {:.3f} | {:.2f} | {:.1f} / {:.1f} | {:.0f}% | {:.3f} |\n",
             matrix.name, count / 1e6, 1e3 * own, 1e3 * peer, ratios.add(peer / own),
             own_scratch / count, peer_scratch / count, 100 * copy / own, 1e3 * planned);
}

void compare_matrices(Context& context, const Inputs& inputs) {
  fmt::print(
      "| matrix | M entries | yoke, ms | cuSPARSE, ms | ratio | scratch, bytes an entry | of copy "
      "speed | with a plan, ms |\n"
      "|---|--:|--:|--:|--:|--:|--:|--:|\n");
  Ratios ratios;
  for (int k = 0; k < inputs.count; ++k) {
    compare_matrix(context,
                   inputs.names.empty() ? draw_matrix(inputs.seed, inputs.first + k)
                                        : read_matrix(inputs.names[k]),
                   ratios);
  }
  fmt::print("| geometric mean | | | | {:.2f} | | | |\n| lowest | | | | {:.2f} | | | |\n",
             ratios.mean(), ratios.lowest());
}

struct Coordinates {
  Coordinates(device::Device& gpu, std::size_t order, Index entries) : values(gpu, entries) {
    while (modes.size() < order) modes.emplace_back(gpu, entries);
  }
  Coordinates(device::Device& gpu, const io::GeneratedCoordinates& tensor)
      : values(gpu, tensor.values) {
    for (const Array<std::int32_t>& mode : tensor.coordinates) modes.emplace_back(gpu, mode);
  }

  std::vector<OnGpu<int>> modes;
  OnGpu<double> values;
};

class TensorComparison {
 public:
  TensorComparison(Context& context, const io::GeneratedCoordinates& tensor)
      : context_(context),
        gpu_(context.state().place({})),
        shape_(tensor.shape),
        entries_(std::ssize(tensor.values)),
        input_(gpu_, tensor),
        ours_(gpu_, shape_.size(), entries_),
        theirs_(gpu_, shape_.size(), entries_),
        scratch_(gpu_, cub_scratch_bytes(entries_)) {}

  struct Seconds {
    double own;
    double gathering;  ///< CUB's sort of keys and positions
    double best;       ///< that, or its sort of keys and values
  };

  Seconds time(std::span<const int> modes) {
    std::vector<IndexArray> from(modes.size());
    std::vector<IndexOutput> to(modes.size());
    std::ranges::transform(input_.modes, from.begin(), &OnGpu<int>::data);
    std::ranges::transform(ours_.modes, to.begin(), &OnGpu<int>::data);
    const double own = median_gpu_seconds(3, [&] {
      transpose_tensor(context_, {shape_, entries_, from, Memory::device}, modes, to,
                       {input_.values.data(), ours_.values.data()});
    });
    const TensorArrays arrays = for_cub(modes);
    const auto time_peer = [&](auto sort_by_peer) {
      const double seconds = median_gpu_seconds(3, [&] { sort_by_peer(arrays, scratch_.data()); });
      for (std::size_t k = 0; k < modes.size(); ++k)
        require_equal(ours_.modes[k], theirs_.modes[k]);
      require_equal(ours_.values, theirs_.values);
      return seconds;
    };
    const bool has_one_key = sort_values_with_cub(arrays, scratch_.data());
    const double moving =
        has_one_key ? time_peer(sort_values_with_cub) : std::numeric_limits<double>::infinity();
    const double gathering = time_peer(sort_with_cub);
    return {own, gathering, std::min(gathering, moving)};
  }

  void shuffle() {
    for (std::size_t k = 0; k < shape_.size(); ++k)
      scramble(input_.modes[k].data(), ours_.modes[k].data(), entries_);
    std::swap(input_.modes, ours_.modes);
  }

  void sort() {
    std::vector<int> modes(shape_.size());
    std::iota(modes.begin(), modes.end(), 0);
    sort_with_cub(for_cub(modes), scratch_.data());
    synchronize();
    std::swap(input_, theirs_);
  }

 private:
  [[nodiscard]] TensorArrays for_cub(std::span<const int> modes) const {
    TensorArrays arrays{.entries = entries_,
                        .from_values = input_.values.data(),
                        .to_values = theirs_.values.data()};
    for (std::size_t k = 0; k < modes.size(); ++k) {
      arrays.shape.push_back(shape_[modes[k]]);
      arrays.from.push_back(input_.modes[modes[k]].data());
      arrays.to.push_back(theirs_.modes[k].data());
    }
    return arrays;
  }

  Context& context_;
  device::Device& gpu_;
  std::vector<Index> shape_;
  Index entries_;
  Coordinates input_;
  Coordinates ours_;
  Coordinates theirs_;
  OnGpu<std::byte> scratch_;
};

/// A tensor of the gallery, whose modes are to be reversed.
DrawnTensor gallery_tensor(const std::string& name) {
  const std::optional<io::TensorModel> model = io::parse_tensor_model(name);
  if (!model) throw InputError(name + " is not a tensor of the gallery");
  DrawnTensor tensor{io::generate_coordinates(*model), name};
  tensor.modes.resize(tensor.shape.size());
  std::iota(tensor.modes.rbegin(), tensor.modes.rend(), 0);
  return tensor;
}

void compare_tensors(Context& context, const Inputs& inputs) {
  fmt::print(
      "| tensor | modes | M entries | shuffled, ms | over CUB and a gather | over CUB's better | "
      "sorted, ms | over CUB and a gather | over CUB's better |\n"
      "|---|---|--:|--:|--:|--:|--:|--:|--:|\n");
  std::array<Ratios, 2> shuffled;
  std::array<Ratios, 2> sorted;
  for (int k = 0; k < inputs.count; ++k) {
    const DrawnTensor tensor = inputs.names.empty() ? draw_tensor(inputs.seed, inputs.first + k)
                                                    : gallery_tensor(inputs.names[k]);
    TensorComparison comparison(context, tensor);
    const auto times = [&](std::array<Ratios, 2>& ratios) {
      const auto [own, gathering, best] = comparison.time(tensor.modes);
      return fmt::format("{:.2f} | {:.2f} | {:.2f}", 1e3 * own, ratios[0].add(gathering / own),
                         ratios[1].add(best / own));
    };
    comparison.shuffle();
    const std::string first = times(shuffled);
    comparison.sort();
    fmt::print("| {} | {} | {:.1f} | {} | {} |\n", tensor.name, fmt::join(tensor.modes, ","),
               static_cast<double>(tensor.values.size()) / 1e6, first, times(sorted));
  }
  for (const auto& [name, of] :
       {std::pair{"geometric mean", &Ratios::mean}, {"lowest", &Ratios::lowest}}) {
    fmt::print("| {} | | | | {:.2f} | {:.2f} | | {:.2f} | {:.2f} |\n", name, (shuffled[0].*of)(),
               (shuffled[1].*of)(), (sorted[0].*of)(), (sorted[1].*of)());
  }
}

/// Matrices of more than 2^31 and 2^32 entries, as far as the GPU has room.
void run_at_scale(Context& context) {
  device::Device& gpu = context.state().place({});
  fmt::print("| entries | ms |\n|--:|--:|\n");
  for (const Index n : {80'000'000, 160'000'000}) {
    constexpr int degree = 27;
    const Index entries = n * degree;
    if (real_product(entries, 23) > context.state().budget(gpu)) return;
    const std::array starts{OnGpu<Index>(gpu, n + 1), OnGpu<Index>(gpu, n + 1)};
    const std::array indices{OnGpu<int>(gpu, entries), OnGpu<int>(gpu, entries)};
    const std::array values{OnGpu<std::uint8_t>(gpu, entries), OnGpu<std::uint8_t>(gpu, entries)};
    const HashedMatrix a{n, degree, starts[0].data(), indices[0].data(), values[0].data()};
    const HashedMatrix t{n, degree, starts[1].data(), indices[1].data(), values[1].data()};
    generate(a);
    const double seconds = median_gpu_seconds(1, [&] {
      transpose_matrix(context, {n, n, a.starts, a.indices, Memory::device}, {t.starts, t.indices},
                       {a.values, t.values});
    });
    if (!is_transpose(t) || is_transpose(a)) throw NumericalError("the result is wrong");
    fmt::print("| {} | {:.1f} |\n", entries, 1e3 * seconds);
  }
}

void run(const std::vector<std::string>& arguments) {
  Context context({.device = "cuda"});
  const std::string what = arguments.empty() ? "" : arguments.front();
  if (what == "matrices")
    return compare_matrices(context, {std::span(arguments).subspan(1), 3 * matrix_kinds});
  if (what == "tensors") return compare_tensors(context, {std::span(arguments).subspan(1), 18});
  if (what == "scale") return run_at_scale(context);
  throw InputError(
      "usage: compare-transpose-gpu matrices|tensors [--seed N] [--first N] [--count N] "
      "[INPUT...], or scale");
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  return yoke::bench::guarded([&] { yoke::bench::run({argv + 1, argv + argc}); });
}
