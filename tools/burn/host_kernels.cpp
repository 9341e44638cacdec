#include <algorithm>
#include <atomic>
#include <cmath>
#include <vector>

#include "burn/kernels.hpp"
#include "core/product.hpp"
#include "device/buffer.hpp"
#include "device/task_device.hpp"
#include "fft/cpu/engine.hpp"

namespace yoke::burn {
namespace {

/// One tile's findings, which join the shared tally at the end.
class TileTally {
 public:
  void check(Index index, Word found, Word expected) {
    if (found != expected && own_.wrong_words++ == 0) [[unlikely]] {
      own_ = {1, static_cast<std::uint32_t>(index), found, expected};
    }
  }

  void add_to(TallySlot slot) const {
    Tally& shared = slot.tallies[slot.index];
    if (own_.wrong_words == 0) return;
    if (std::atomic_ref(shared.wrong_words).fetch_add(own_.wrong_words) != 0) return;
    shared.index = own_.index;
    shared.found = own_.found;
    shared.expected = own_.expected;
  }

 private:
  Tally own_;
};

template <class T>
void multiply_tile(const suite::Product& product, Range rows, Range columns) {
  const Index n = product.n;
  const auto factor = [n](const void* data, bool transposes) {
    return ConstView<T>{static_cast<const T*>(data), n, n, n,
                        transposes ? Layout::row_major : Layout::column_major};
  };
  blas::multiply<T>(1,
                    {factor(product.a, product.transposes_a).row_block(rows),
                     factor(product.b, product.transposes_b).col_block(columns)},
                    0, MatrixView<T>{static_cast<T*>(product.c), n, n, n}.block(rows, columns));
}

/// Some lines of a batch of transforms, for one thread.
struct TransformTile {
  Index first_word;
  std::unique_ptr<fft::Executable> executable;
  device::Buffer<std::byte> scratch;
};

class HostKernels final : public Kernels {
 public:
  explicit HostKernels(device::Device& host)
      : Kernels(host), tiles_(4 * Index{std::max(host.info().units, 1)}) {}

  void write_pattern(Words words, Index address, Index pass) override {
    on_parts(words, [=](Range part) {
      for (Index k = part.begin; k < part.end; ++k) words.data[k] = pattern(pass, address + k);
    });
  }

  void advance_pattern(Words words, Index address, Index pass, TallySlot slot) override {
    on_parts(words, [=](Range part) {
      TileTally tally;
      for (Index k = part.begin; k < part.end; ++k) {
        tally.check(k, words.data[k], pattern(pass, address + k));
        words.data[k] = pattern(pass + 1, address + k);
      }
      tally.add_to(slot);
    });
  }

  void compare(Words found, const Word* expected, TallySlot slot) override {
    on_parts(found, [=](Range part) {
      TileTally tally;
      for (Index k = part.begin; k < part.end; ++k) tally.check(k, found.data[k], expected[k]);
      for (Index k = part.begin; k < part.end; k += spoiling_stride) found.data[k] = ~expected[k];
      tally.add_to(slot);
    });
  }

  void flip(Word* words, Index index, Word bits) override {
    device::launch(queue(), 1, [=](Index) { words[index] ^= bits; });
  }

  [[nodiscard]] bool has_doubles() const override { return true; }
  [[nodiscard]] bool has_tensor_cores() const override { return false; }

  void multiply(const suite::Product& product) override {
    constexpr Index grain = 16;
    const Index side =
        std::min(static_cast<Index>(std::ceil(std::sqrt(tiles_))), product.n / grain);
    const auto tile_of =
        product.factors == suite::Factors::fp64 ? multiply_tile<double> : multiply_tile<float>;
    device::launch(queue(), side * side, [=](Index tile) {
      tile_of(product, even_part(product.n, side, tile % side, grain),
              even_part(product.n, side, tile / side, grain));
    });
  }

  Transform plan(const fft::Problem& problem) override {
    const fft::Dimension batch = problem.batch.front();
    const Index count = std::clamp<Index>(batch.length / 2, 1, tiles_);
    const auto tiles = std::make_shared<std::vector<TransformTile>>();
    for (Index tile = 0; tile < count; ++tile) {
      const Range lines = even_part(batch.length, count, tile);
      fft::Problem part = problem;
      part.batch.front().length = lines.size();
      std::unique_ptr<fft::Executable> executable = fft_->prepare(part);
      const auto scratch_bytes = static_cast<Index>(executable->scratch_bytes());
      tiles->push_back({2 * lines.begin * batch.input_stride, std::move(executable),
                        device::Buffer<std::byte>(device(), scratch_bytes)});
    }
    // Freeing the scratch waits for the queue, so the tiles outlive the work that uses them.
    return [this, tiles, count](const Word* input, Word* output) {
      device::launch(queue(), count, [=, this, all = tiles->data()](Index index) {
        const TransformTile& tile = all[index];
        tile.executable->run(queue(),
                             {.input = input + tile.first_word,
                              .output = output + tile.first_word,
                              .scratch = tile.scratch.data()},
                             [](double) {});
      });
    };
  }

  std::shared_ptr<std::byte> pinned(std::size_t bytes) override {
    const auto storage = std::make_shared<std::vector<std::byte>>(bytes);
    return {storage, storage->data()};
  }

 private:
  template <class Body>
  void on_parts(Words words, Body body) {
    device::launch(queue(), tiles_, [=, tiles = tiles_](Index tile) {
      body(even_part(words.count, tiles, tile, spoiling_stride));
    });
  }

  Index tiles_;
  std::unique_ptr<fft::Engine> fft_ = fft::cpu::make_engine({.backend = "cpu", .units = 1});
};

}  // namespace

std::unique_ptr<Kernels> make_host_kernels(device::Device& device) {
  return std::make_unique<HostKernels>(device);
}

}  // namespace yoke::burn
