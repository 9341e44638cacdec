// McCalpin's STREAM, within the device's memory.

#include "suite/ceilings.hpp"
#include "suite/registration.hpp"
#include "suite/stream/combine.hpp"
#include "suite/stream/cpu.hpp"
#include "suite/stream/kernels.cl.hpp"

namespace yoke::suite {
namespace stream {

template <class T>
Combiner<T>::Combiner(Harness& harness) : harness_(harness) {
  if (harness.on_cpu()) return;
  const device::Source source{"stream", embedded::stream_kernels};
  program_ = &harness.runtime().program(source.in_precision<T>());
}

template <class T>
void Combiner<T>::operator()(device::Queue& queue, const Combination<T>& work) const {
  if (program_ == nullptr) {
    const bool is_large = harness_.exceeds_cache(real_product(2, work.count, sizeof(T)));
    return for_each_task(harness_.threads(), harness_.threads(), [&](Index part, int) {
      const auto [first, end] = even_part(work.count, harness_.threads(), part, 16);
      combine(work.result + first, work.factor, work.a + first,
              work.b != nullptr ? work.b + first : nullptr, end - first, is_large);
    });
  }
  const Index packs = work.count * Index{sizeof(T)} / 16;
  const device::Grid grid = device::Grid::covering(packs);
  if (work.b == nullptr) {
    program_->kernel("scale")(queue, grid, work.result, work.factor, work.a, packs);
  } else {
    program_->kernel("triad")(queue, grid, work.result, work.factor, work.a, work.b, packs);
  }
}

template class Combiner<float>;
template class Combiner<double>;

}  // namespace stream
namespace {

struct Operation {
  const char* name;
  double factor;
  bool adds;
};

constexpr std::array<Operation, 4> operations{
    {{"Copy", 1, false}, {"Scale", 3, false}, {"Add", 1, true}, {"Triad", 3, true}}};

template <class T>
void run_in(Harness& harness, std::span<const Operation> wanted) {
  const Index bytes = harness.settings().choose({.smoke = 8256,
                                                 .shoc = {1 << 20, 8 << 20, 32 << 20, 64 << 20},
                                                 .own = harness.large_bytes()});
  const Index n = bytes / Index{sizeof(T)};
  const Data<T> a = harness.input<T>(n, [](Index k) { return stream::operand(1, k); });
  const Data<T> b =
      harness.input<T>(wanted.back().adds ? n : 0, [](Index k) { return stream::operand(2, k); });
  const Data<T> result = harness.output<T>(n);
  const stream::Combiner<T> combine(harness);

  for (const Operation& operation : wanted) {
    const Check check = [&] {
      return compare(harness.fetch(result), harness.threads(),
                     [&, as = a.on_host(), bs = b.on_host()](Index k) {
                       return operation.factor * as[k] + (operation.adds ? bs[k] : 0);
                     });
    };
    const stream::Combination<T> work{result.data(), static_cast<T>(operation.factor), a.data(),
                                      operation.adds ? b.data() : nullptr, n};
    std::vector<Trials> routes{
        harness.measure({combine.name(), [&] { combine(harness.queue(), work); }}, check)};
    if (operation.factor == 1 && !operation.adds) {
      const auto copy = [&] { harness.copy(a.storage(), result.storage()); };
      routes.push_back(harness.measure({"memcpy", copy}, check));
    }
    const double moved = (operation.adds ? 3 : 2) * result.bytes();
    harness.report({.name = fmt::format("Stream{}{}", operation.name, by_precision<T>("", "-DP")),
                    .attribute = fmt::format("{}_items", n),
                    .unit = "GB/s",
                    .amount = moved / 1e9,
                    .demand = {.bytes = moved}},
                   routes);
  }
}

void run(Harness& harness) {
  harness.for_each_precision([&]<class T>(T) { run_in<T>(harness, operations); });
}

}  // namespace

void probe_memory(Harness& harness) {
  run_in<float>(harness, std::span(operations).first(1));
}

void add_stream(Catalog& catalog) {
  catalog.push_back({"STREAM", 0, "copy, scale, add and triad in the device's memory", run,
                     Runs::anywhere, false});
}

}  // namespace yoke::suite
