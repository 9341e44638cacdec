#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "device/task_device.hpp"
#include "sparse/transpose/gpu/kernels.hpp"
#include "support/plain_kernels.hpp"

namespace yoke::transpose::gpu {
namespace {

std::uint64_t load(const Pass& pass, Fields fields, Index k) {
  std::uint64_t word = 0;
  for (int f = fields.first; f < fields.end; ++f)
    word |= pass.fields[f].at(k) << pass.fields[f].shift;
  return word;
}

void check_lines(const Pass& pass) {
  for (Index k = 0; k <= pass.lines.count; ++k) CheckStart{pass.lines, pass.entries, pass.fault}(k);
  const CheckIndex check{pass.fields[pass.key.first], pass.key_limit, pass.fault};
  for (Index k = 0; k < pass.entries; ++k) check(k);
}

Index run_holding(const Runs& runs, Index entry) {
  if (runs.starts.data == nullptr) return 0;
  return first_not(runs.count, [&](Index run) { return runs.starts.index_at(run + 1) <= entry; });
}

void move_entry(const Pass& pass, Index source, Index target) {
  for (int w = 0; w < pass.word_count; ++w) {
    const Word& word = pass.words[w];
    std::uint64_t bits = load(pass, word.sources, source);
    if (w == 0 && pass.lines.count > 0) bits |= run_holding(pass.lines, source);
    if (!word.is_wide) bits = static_cast<std::uint32_t>(bits);
    for (int f = word.targets.first; f < word.targets.end; ++f) {
      const Field& field = pass.fields[f];
      field.set(target, bits >> field.shift & field.mask());
    }
  }
}

void run_pass(const Pass& pass) {
  if (pass.lines.count > 0) check_lines(pass);
  if (*pass.fault != 0) return;
  const auto run_of = [&](Index k) {
    const auto key = static_cast<Index>(load(pass, pass.key, k) >> pass.shift);
    return pass.is_windowed()
               ? key
               : run_holding(pass.segments, k) << pass.bits | (key & ((1 << pass.bits) - 1));
  };
  for (Index k = 1; k < pass.entries && pass.is_windowed(); ++k) {
    if (std::abs(run_of(k) - run_of(k - 1)) >> pass.bits != 0) *pass.fault = wider_than_window;
  }
  if (*pass.fault != 0) return;
  std::vector<Index> next(pass.sorted.count + 1);
  for (Index k = 0; k < pass.entries; ++k) ++next[run_of(k)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), Index{0});
  for (Index run = 0; run <= pass.sorted.count; ++run) pass.sorted.starts.set(run, next[run]);
  for (Index k = 0; k < pass.entries; ++k) move_entry(pass, k, next[run_of(k)]++);
}

void survey_entry(const Survey& survey, Index k) {
  unsigned differing = 0;
  unsigned falling = 0;
  for (int mode = 0; mode < survey.order; ++mode) {
    const Index at = survey.coordinates[mode].index_at(k);
    const Index before = survey.coordinates[mode].index_at(std::max<Index>(k - 1, 0));
    if (at < 0 || at >= survey.shape[mode]) survey.findings->is_out_of_range = 1;
    if (mode >= Survey::tracked_modes) continue;
    differing |= unsigned{at != before} << mode;
    falling |= unsigned{at < before} << mode;
  }
  survey.findings->falling[differing] |= falling;
}

class PlainKernels final : public Kernels {
 public:
  [[nodiscard]] Index table_bytes(const PassShape& /*shape*/) const override { return 0; }

  void sort(device::Queue& queue, const Pass& pass, std::byte* /*tables*/) override {
    device::launch(queue, 1, [pass](Index) { run_pass(pass); });
  }

  void survey(device::Queue& queue, const Survey& survey) override {
    device::launch(queue, 1, [survey](Index) {
      for (Index k = 0; k < survey.entries; ++k) survey_entry(survey, k);
    });
  }

  void map(device::Queue& queue, Index count, const Map& map) override {
    device::launch(queue, 1, [count, map](Index) {
      for (Index k = 0; k < count; ++k) std::visit([k](const auto& body) { body(k); }, map);
    });
  }
};

}  // namespace

void install_plain_kernels(device::Device& device) {
  device.kernels<Kernels>([] { return std::make_unique<PlainKernels>(); });
}

}  // namespace yoke::transpose::gpu
