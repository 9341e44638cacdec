// A stable sort of 32-bit keys with 32-bit values, on all 32 bits.

#include "suite/group_sums.hpp"
#include "suite/harness.hpp"
#include "suite/registration.hpp"
#include "suite/sort/kernels.cl.hpp"
#include "suite/vendor.hpp"
#include "suite/verify.hpp"

namespace yoke::suite {
namespace {

using Word = std::uint32_t;

struct Pairs {
  Data<Word> keys;
  Data<Word> values;
};

/// Calls `pass(from, to, shift)` for each digit of `bits`, an even number of them.
template <class Pass>
Route by_digits(Harness& harness, const char* name, const Pairs& input, const Pairs& sorted,
                int bits, const Pass& pass) {
  const Index n = input.keys.size();
  const Pairs spare{harness.output<Word>(n), harness.output<Word>(n)};
  return {name, [=] {
            for (int shift = 0; shift < 32; shift += 2 * bits) {
              pass(shift == 0 ? input : sorted, spare, shift);
              pass(spare, sorted, shift + bits);
            }
          }};
}

void pass_on_cpu(const Pairs& from, const Pairs& to, int shift, int threads) {
  const Word* const keys = from.keys.data();
  const Word* const values = from.values.data();
  Word* const sorted_keys = to.keys.data();
  Word* const sorted_values = to.values.data();
  std::vector<std::array<Index, 256>> places(threads);
  const auto for_each_pair = [&](auto visit) {
    for_each_task(threads, threads, [&](Index part, int) {
      const Range range = even_part(from.keys.size(), threads, part);
      std::array<Index, 256> own = places[part];
      for (Index k = range.begin; k < range.end; ++k) visit(k, own[keys[k] >> shift & 255]++);
      places[part] = own;
    });
  };

  for_each_pair([](Index, Index) {});
  Index start = 0;
  for (int digit = 0; digit < 256; ++digit) {
    for (auto& own : places) start += std::exchange(own[digit], start);
  }
  for_each_pair([=](Index k, Index place) {
    // The hardware prefetcher cannot track 512 streams, so prefetch each one's next cache line.
    __builtin_prefetch(sorted_keys + place + 16, 1);
    __builtin_prefetch(sorted_values + place + 16, 1);
    sorted_keys[place] = keys[k];
    sorted_values[place] = values[k];
  });
}

Route own_route(Harness& harness, const Pairs& input, const Pairs& sorted) {
  if (harness.on_cpu()) {
    return by_digits(harness, plain_loops, input, sorted, 8,
                     [threads = harness.threads()](const Pairs& from, const Pairs& to, int shift) {
                       pass_on_cpu(from, to, shift, threads);
                     });
  }
  constexpr Index run = 7;  // odd, to avoid bank conflicts
  device::Source source = with_group_sums("sort", embedded::sort_kernels);
  source.constants = {{"COUNTS", 1}, {"RUN", run}};
  const auto n = static_cast<int>(input.keys.size());
  const Index max_groups = harness.settings().smoke ? 2 : harness.full_grid().groups;
  const auto share = static_cast<int>(round_up(ceil_div(n, max_groups), run * device::group_items));
  const device::Grid grid{ceil_div(n, share)};
  const Data<Word> counts = harness.output<Word>(16 * grid.groups);
  const auto pass = [=, &program = harness.runtime().program(source), &queue = harness.queue()](
                        const Pairs& from, const Pairs& to, int shift) {
    program.kernel("count_digits")(queue, grid, from.keys.data(), counts.data(), n, share, shift);
    program.kernel("add_up")(queue, {1}, counts.data(), static_cast<int>(counts.size()));
    program.kernel("scatter")(queue, grid, from.keys.data(), from.values.data(), counts.data(),
                              to.keys.data(), to.values.data(), n, share, shift);
  };
  return by_digits(harness, shared_kernel, input, sorted, 4, pass);
}

/// A value is its pair's place in the input. If each pair is one of the input's, and they are
/// strictly increasing by key and then value, they are all there, in a stable order.
template <class KeyAt>
std::string check_order(Harness& harness, const Pairs& sorted, KeyAt key_at) {
  const std::span<const Word> keys = harness.fetch(sorted.keys);
  const std::span<const Word> values = harness.fetch(sorted.values);
  std::atomic<Index> wrong = -1;
  for_each_index(std::ssize(keys), harness.threads(), [&](Index k) {
    const bool rises =
        k == 0 || std::pair(keys[k - 1], values[k - 1]) < std::pair(keys[k], values[k]);
    if (!rises || values[k] >= keys.size() || keys[k] != key_at(values[k])) wrong = k;
  });
  if (wrong < 0) return "";
  return fmt::format("pair {} is out of order, or is not one of the input's", wrong.load());
}

void run(Harness& harness) {
  const Index n = harness.settings().choose({.smoke = 4001,
                                             .shoc = {1 << 18, 2 << 20, 12 << 20, 24 << 20},
                                             .own = harness.large_bytes() / 16});
  // SHOC's keys, or else random ones with many ties.
  const auto key_at = [n, is_shocs = harness.settings().size_class > 0](Index k) {
    return static_cast<Word>(is_shocs ? k % 1024 : random_bits(6, k % (n - n / 4)));
  };
  const Pairs input{harness.input<Word>(n, key_at), harness.input<Word>(n, std::identity())};
  const Pairs sorted{harness.output<Word>(n), harness.output<Word>(n)};
  const Check check = [&] { return check_order(harness, sorted, key_at); };

  std::vector<Trials> routes{harness.measure(own_route(harness, input, sorted), check)};
  if (harness.on_cuda()) {
    const auto sort = [&, &cub = Primitives::load()] {
      cub.sort({harness.device(), harness.queue()}, input.keys.data(), input.values.data(),
               sorted.keys.data(), sorted.values.data(), n);
    };
    routes.push_back(harness.measure({"CUB", sort}, check));
  }
  const double bytes = 2 * input.keys.bytes();
  harness.report({.name = "Sort-Rate",
                  .attribute = fmt::format("{}items", n),
                  .unit = "GB/s",
                  .amount = bytes / 1e9,
                  .demand = {.bytes = 4 * 2 * bytes},  // four passes of eight bits
                  .transfers = Transfers{bytes, bytes}},
                 routes);
}

}  // namespace

void add_sort(Catalog& catalog) {
  catalog.push_back({"Sort", 1, "a radix sort of keys and values", run});
}

}  // namespace yoke::suite
