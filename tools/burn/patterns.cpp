#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "burn/load.hpp"
#include "core/units.hpp"
#include "device/buffer.hpp"
#include "yoke/error.hpp"

namespace yoke::burn {
namespace {

constexpr Index word_bytes = sizeof(Word);

/// Step s takes slab s mod count from pass s / count to the next.
class Patterns final : public Load {
 public:
  Patterns(BurnContext burn, double bytes, double spare_bytes)
      : burn_(burn),
        wanted_words_(round_down(static_cast<Index>(bytes) / word_bytes, spoiling_stride)),
        spare_bytes_(spare_bytes) {}

  [[nodiscard]] LoadInfo info() const override {
    const double bytes = real_product(words_, word_bytes);
    return {"memory", "B/s", "patterns in " + format_bytes(bytes), bytes};
  }

  /// A host counts memory as taken only once it is touched, so each slab is written before the next
  /// is allocated.
  std::string prepare() override {
    device::Device& device = burn_.kernels.device();
    // OpenCL may refuse one allocation of more than a quarter of the memory.
    const Index slab_words = std::min(round_up(wanted_words_ / 8, spoiling_stride),
                                      static_cast<Index>(gibibyte) / word_bytes);
    while (words_ < wanted_words_) {
      const Index count = std::min(slab_words, wanted_words_ - words_);
      if (burn_.free_bytes() - real_product(count, word_bytes) < spare_bytes_) break;
      slabs_.push_back({device::Buffer<Word>(device, count), count, words_});
      burn_.kernels.write_pattern(slabs_.back().words(), words_, 0);
      burn_.finish();
      words_ += count;
    }
    if (slabs_.empty()) {
      throw MemoryError(fmt::format("{} has no memory left for the patterns", device.info().id()));
    }
    return "";
  }

  double enqueue(const Step& step) override {
    const Slab& slab = slab_of(step.number);
    if (step.inject_fault) burn_.kernels.flip(slab.memory.data(), slab.count / 3, significant_bit);
    burn_.kernels.advance_pattern(slab.words(), slab.address, pass_of(step.number), step.tally);
    return real_product(2, slab.count, word_bytes);
  }

  [[nodiscard]] std::string place_of(Index step, const Tally& tally) const override {
    return fmt::format("byte {:#x} of the patterns, in pass {} ({})",
                       (slab_of(step).address + tally.index) * word_bytes, pass_of(step),
                       pattern_name(pass_of(step)));
  }

  [[nodiscard]] Index min_steps() const override { return std::ssize(slabs_); }

 private:
  struct Slab {
    device::Buffer<Word> memory;
    Index count;
    Index address;  ///< the words in all the slabs before it

    [[nodiscard]] Words words() const { return {memory.data(), count}; }
  };

  [[nodiscard]] const Slab& slab_of(Index step) const { return slabs_[step % slabs_.size()]; }
  [[nodiscard]] Index pass_of(Index step) const { return step / std::ssize(slabs_); }

  BurnContext burn_;
  Index wanted_words_;
  double spare_bytes_;
  std::vector<Slab> slabs_;
  Index words_ = 0;
};

}  // namespace

std::unique_ptr<Load> make_patterns(BurnContext burn, double bytes, double spare_bytes) {
  return std::make_unique<Patterns>(burn, bytes, spare_bytes);
}

}  // namespace yoke::burn
