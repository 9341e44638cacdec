// compare-transpose-gpu matrices|tensors|scale [INPUT...]: transposition of data that is on the
// GPU, as a Markdown table. Matrices are compared with cuSPARSE and tensors with a sort by CUB,
// whose results ours must equal. Each side's scratch is allocated off the clock.

#include "../gpu.hpp"

#include <cusparse.h>
#include <fmt/ranges.h>

#include "../cholesky/standard_set.hpp"
#include "device/context_state.hpp"
#include "gallery/named_input.hpp"
#include "gallery/tensors.hpp"
#include "gpu_kernels.hpp"

namespace yoke::bench {
namespace {

using Names = std::vector<std::string>;

void require(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw DeviceError(cusparseGetErrorString(status));
}

template <class T>
void require_equal(const OnGpu<T>& ours, const OnGpu<T>& theirs) {
  if (!are_equal(ours.data(), theirs.data(), ours.bytes()))
    throw NumericalError("the results differ");
}

io::GeneratedRows<std::int32_t> read_rows(const std::string& name) {
  if (const std::optional<io::TensorModel> model = io::parse_tensor_model(name))
    return io::generate_rows(*model);
  const SparseMatrix a = io::read_general(name, {.threads = default_thread_count()},
                                          {.pattern = io::PatternValues::ones})
                             .matrix;
  if (a.rows != a.cols) throw InputError(name + " is not square");
  io::GeneratedRows<std::int32_t> rows{
      a.cols, {a.starts.begin(), a.starts.end()}, {a.indices.begin(), a.indices.end()}};
  rows.values.resize(a.entries());
  std::iota(rows.values.begin(), rows.values.end(), 1.0);
  return rows;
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
  const auto n = static_cast<int>(a.starts.size() - 1);
  const auto call = [&](auto function, auto last) {
    require(function(handle, n, n, static_cast<int>(a.indices.size()), a.values.data(),
                     a.starts.data(), a.indices.data(), t.values.data(), t.starts.data(),
                     t.indices.data(), CUDA_R_64F, CUSPARSE_ACTION_NUMERIC,
                     CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_CSR2CSC_ALG1, last));
  };
  std::size_t bytes = 0;
  call(cusparseCsr2cscEx2_bufferSize, &bytes);
  const OnGpu<std::byte> scratch(gpu, static_cast<Index>(bytes));
  return {median_gpu_seconds(11, [&] { call(cusparseCsr2cscEx2, scratch.data()); }),
          static_cast<double>(bytes)};
}

double compare_matrix(Context& context, const std::string& name) {
  device::Device& gpu = context.state().place({});
  const auto rows = read_rows(name);
  const Index entries = std::ssize(rows.indices);
  const Compressed a{{gpu, rows.starts}, {gpu, rows.indices}, {gpu, rows.values}};
  const Compressed ours{{gpu, rows.n + 1}, {gpu, entries}, {gpu, entries}};
  const Compressed theirs{{gpu, rows.n + 1}, {gpu, entries}, {gpu, entries}};
  const CompressedPattern pattern{rows.n,           rows.n,         a.starts.data(),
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
      median_gpu_seconds(11, [&] { transpose_matrix(context, pattern, output, values); });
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
             std::filesystem::path(name.substr(name.rfind(':') + 1)).stem().stem().string(),
             count / 1e6, 1e3 * own, 1e3 * peer, peer / own, own_scratch / count,
             peer_scratch / count, 100 * copy / own, 1e3 * planned);
  return peer / own;
}

void compare_matrices(Context& context, Names names) {
  if (names.empty()) {
    for (const std::string model :
         {"stencil", "uniform", "skewed", "ball26", "ball42", "shell", "plane", "cube", "solid"}) {
      names.push_back("gallery:" + model);
    }
  }
  fmt::print(
      "| matrix | M entries | yoke, ms | cuSPARSE, ms | ratio | scratch, bytes an entry | of copy "
      "speed | with a plan, ms |\n"
      "|---|--:|--:|--:|--:|--:|--:|--:|\n");
  GeometricMean mean;
  for (const std::string& name : names) mean.add(compare_matrix(context, name));
  fmt::print("| geometric mean | | | | {:.2f} | | | |\n", mean.value());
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

  /// Returns our seconds and the peer's.
  std::pair<double, double> time(std::span<const int> modes) {
    TensorArrays arrays{.entries = entries_,
                        .from_values = input_.values.data(),
                        .to_values = theirs_.values.data()};
    for (std::size_t k = 0; k < modes.size(); ++k) {
      arrays.shape.push_back(shape_[modes[k]]);
      arrays.from.push_back(input_.modes[modes[k]].data());
      arrays.to.push_back(theirs_.modes[k].data());
    }
    const double peer = median_gpu_seconds(3, [&] { sort_with_cub(arrays, scratch_.data()); });
    std::vector<IndexArray> from(modes.size());
    std::vector<IndexOutput> to(modes.size());
    std::ranges::transform(input_.modes, from.begin(), &OnGpu<int>::data);
    std::ranges::transform(ours_.modes, to.begin(), &OnGpu<int>::data);
    const double own = median_gpu_seconds(3, [&] {
      transpose_tensor(context_, {shape_, entries_, from, Memory::device}, modes, to,
                       {input_.values.data(), ours_.values.data()});
    });
    for (std::size_t k = 0; k < modes.size(); ++k) require_equal(ours_.modes[k], theirs_.modes[k]);
    require_equal(ours_.values, theirs_.values);
    return {own, peer};
  }

  void shuffle() {
    for (std::size_t k = 0; k < shape_.size(); ++k)
      scramble(input_.modes[k].data(), ours_.modes[k].data(), entries_);
    std::swap(input_.modes, ours_.modes);
  }

 private:
  Context& context_;
  device::Device& gpu_;
  std::vector<Index> shape_;
  Index entries_;
  Coordinates input_;
  Coordinates ours_;
  Coordinates theirs_;
  OnGpu<std::byte> scratch_;
};

/// All but the identity up to order 4, and every seventh beyond that.
std::vector<std::vector<int>> permutations(std::size_t order) {
  std::vector<std::vector<int>> chosen;
  std::vector<int> modes(order);
  std::iota(modes.begin(), modes.end(), 0);
  for (int k = 0; std::ranges::next_permutation(modes).found; ++k) {
    if (order <= 4 || k % 7 == 0) chosen.push_back(modes);
  }
  return chosen;
}

void compare_tensors(Context& context, Names names) {
  if (names.empty())
    names = {"nell-2", "uber,entries=50000000", "nips,entries=50000000", "lbnl,entries=50000000"};
  fmt::print(
      "| tensor | input | permutations | yoke, ms | CUB, ms | ratio | lowest | at |\n"
      "|---|---|--:|--:|--:|--:|--:|---|\n");
  GeometricMean all_sorted;
  for (const std::string& name : names) {
    const std::optional<io::TensorModel> model = io::parse_tensor_model(name);
    if (!model) throw InputError(name + " is not a tensor of the gallery");
    TensorComparison comparison(context, io::generate_coordinates(*model));
    const auto orders = permutations(model->shape().size());
    for (const bool is_sorted : {true, false}) {
      if (!is_sorted) comparison.shuffle();
      GeometricMean ours;
      GeometricMean theirs;
      std::pair<double, std::vector<int>> lowest{std::numeric_limits<double>::infinity(), {}};
      for (const std::vector<int>& modes : orders) {
        const auto [own, peer] = comparison.time(modes);
        lowest = std::min(lowest, {theirs.add(peer) / ours.add(own), modes});
        if (is_sorted) all_sorted.add(peer / own);
      }
      fmt::print("| {} | {} | {} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {} |\n", name,
                 is_sorted ? "sorted" : "shuffled", orders.size(), 1e3 * ours.value(),
                 1e3 * theirs.value(), theirs.value() / ours.value(), lowest.first,
                 fmt::join(lowest.second, ","));
    }
  }
  fmt::print("| geometric mean | sorted | | | | {:.2f} | | |\n", all_sorted.value());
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

void run(const Names& arguments) {
  Context context({.device = "cuda"});
  const std::string what = arguments.empty() ? "" : arguments.front();
  if (what == "matrices")
    return compare_matrices(context, {arguments.begin() + 1, arguments.end()});
  if (what == "tensors") return compare_tensors(context, {arguments.begin() + 1, arguments.end()});
  if (what == "scale") return run_at_scale(context);
  throw InputError("usage: compare-transpose-gpu matrices|tensors|scale [INPUT...]");
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  return yoke::bench::guarded([&] { yoke::bench::run({argv + 1, argv + argc}); });
}
