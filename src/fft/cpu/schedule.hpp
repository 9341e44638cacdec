#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "fft/cpu/kernels.hpp"
#include "fft/cpu/program.hpp"
#include "fft/cpu/table.hpp"

namespace yoke::fft::cpu {

enum class Place : std::uint8_t { input, scratch, output };

/// Where a pass reads, and where it writes, which is never the input.
struct Route {
  Place from;
  Place to;
};

/// A leaf of a plan: calls of kernels, with all their offsets worked out beforehand.
template <class T>
class Schedule {
 public:
  /// Keeps a table for as long as the schedule, or a copy of it, lives.
  template <class Item>
  const Item* keep(const Table<Item>& table) {
    tables_.push_back(table.owner());
    return table.data();
  }
  template <class Item>
  const Item* keep(const std::vector<Item>& items) {
    const Table<Item> table(std::ssize(items));
    std::ranges::copy(items, table.data());
    return keep(table);
  }

  /// The offsets of the `width` lines of a vector. Beyond `count`, they repeat the last one.
  const Index* lines(Index pitch, Index count, Index width) {
    const Table<Index> table(width);
    for (Index l = 0; l < width; ++l) table[l] = std::min(l, count - 1) * pitch;
    return keep(table);
  }
  const Index* multiples(Index step, Index count) { return lines(step, count, count); }

  /// Each site has that many `elements`.
  void add(Kernel<T> kernel, Route route, Pass<T> pass, const std::vector<Site>& sites,
           Index elements) {
    pass.sites = {keep(sites), sites.size()};
    steps_.push_back({kernel, route, pass});
    work_ += std::ssize(sites) * elements;
  }

  /// The program that runs it, which needs that much `scratch`.
  [[nodiscard]] Program<T> program(Index scratch) && {
    const auto whole = std::make_shared<const Schedule>(std::move(*this));
    if (whole->steps_.size() == 1) {
      // So short a transform would notice the loop.
      const auto run = [whole, step = whole->steps_.data()](const T* in, T* out,
                                                            const Frame<T>& frame) {
        step->kernel(step->pass, in, out, frame.prefetcher);
      };
      return {run, scratch, whole->work_};
    }
    const auto run = [whole, steps = std::span(whole->steps_)](const T* in, T* out,
                                                               const Frame<T>& frame) {
      for (const auto& [kernel, route, pass] : steps) {
        const T* const from = route.from == Place::input    ? in
                              : route.from == Place::output ? out
                                                            : frame.scratch;
        kernel(pass, from, route.to == Place::output ? out : frame.scratch, frame.prefetcher);
      }
    };
    return {run, scratch, whole->work_};
  }

 private:
  struct Step {
    Kernel<T> kernel;
    Route route;
    Pass<T> pass;
  };

  std::vector<Step> steps_;
  std::vector<std::shared_ptr<const void>> tables_;
  Index work_ = 0;
};

}  // namespace yoke::fft::cpu
