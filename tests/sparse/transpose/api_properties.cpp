#include <algorithm>
#include <numeric>

#include "entries.hpp"
#include "support/devices.hpp"
#include "support/property.hpp"

namespace yoke::test {
namespace {

Entries any_entries(const Indices& shape) {
  return random_entries(shape, any_between(0, any_of<int>({3, 40, 600})),
                        any_of<std::size_t>({0, 1, 2, 4, 8, 16}), any_of<int>({1, 4, 30}),
                        any_between(0, 1 << 30));
}

/// On the CPU, or else with a GPU, real if there is one, that holds the arrays, does all the work,
/// or a share.
Route any_route() {
  static SimulatedBackend gpus;
  static std::shared_ptr<ContextState> context;
  Route route{1, static_cast<unsigned>(any_between(0, 1 << 30)), any_between(0, 1) == 1};
  const int way = any_between(0, 5);
  if (way >= 3) return route;
  context = std::make_shared<ContextState>(
      ContextOptions{.device = "cuda", .threads = 1, .gpu_share = way == 2 ? 0.6 : 1},
      why_no_gpu().empty() ? device::cuda_backend() : gpus);
  route.context = context.get();
  route.memory = way == 0 ? Memory::device : Memory::host;
  return route;
}

std::vector<int> any_permutation(int order) {
  std::vector<int> modes(order);
  std::iota(modes.begin(), modes.end(), 0);
  for (int k = 1; k < order; ++k) std::swap(modes[k], modes[any_between(0, k)]);
  return modes;
}

/// Sorted by any number of its modes, in any order.
Entries random_tensor() {
  const int order = any_between(1, any_of<int>({3, 5, 17}));
  Indices shape(order);
  for (std::int64_t& size : shape) {
    size = any_of<std::int64_t>({1, 2, 3, 5, 16, 1000, 1LL << 32, 1'000'000'000'000, 1LL << 62});
  }
  std::vector<int> sorted_by = any_permutation(order);
  sorted_by.resize(std::min(any_between(0, 2 * order), order));
  return stably_sorted(any_entries(shape), sorted_by);
}

TEST(TransposeProperty, AMatrixAgreesWithAStableSort) {
  expect_always([] {
    const Entries a = stably_sorted(any_entries({any_between(1, 50), any_between(1, 5000)}), {0});
    RC_ASSERT(by_transpose_matrix(a, any_route()) == expected_transpose(a, {1, 0}));
  });
}

TEST(TransposeProperty, ATensorAgreesWithAStableSort) {
  expect_always([] {
    const Entries a = random_tensor();
    const std::vector<int> modes = any_permutation(static_cast<int>(a.shape.size()));
    RC_ASSERT(by_transpose_tensor(a, modes, any_route()) == expected_transpose(a, modes));
  });
}

TEST(TransposeProperty, ATreeAgreesWithThatOfAStableSort) {
  expect_always([] {
    const Entries a = random_tensor();
    const std::vector<int> modes = any_permutation(static_cast<int>(a.shape.size()));
    RC_ASSERT(by_transpose_fibers(a, modes, any_route()) == tree_of(expected_transpose(a, modes)));
  });
}

TEST(TransposeProperty, TheInversePermutationRestoresASortedTensor) {
  expect_always([] {
    const Entries any = random_tensor();
    const auto order = static_cast<int>(any.shape.size());
    const std::vector<int> modes = any_permutation(order);
    std::vector<int> identity(order);
    std::vector<int> inverse(order);
    for (int k = 0; k < order; ++k) identity[k] = inverse[modes[k]] = k;
    const Entries a = stably_sorted(any, identity);
    const Entries transposed = by_transpose_tensor(a, modes, any_route());
    RC_ASSERT(by_transpose_tensor(transposed, inverse, any_route()) == a);
  });
}

}  // namespace
}  // namespace yoke::test
