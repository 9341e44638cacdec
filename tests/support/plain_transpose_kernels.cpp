#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <span>
#include <vector>

#include "device/task_device.hpp"
#include "sparse/transpose/gpu/kernels.hpp"
#include "support/plain_kernels.hpp"

namespace yoke::transpose::gpu {
namespace {

std::uint64_t load(const Words& pass, Fields fields, Index k) {
  std::uint64_t word = 0;
  for (int f = fields.first; f < fields.end; ++f)
    word |= pass.fields[f].at(k) << pass.fields[f].shift;
  return word;
}

void check_starts(const Runs& lines, Index entries, int* fault) {
  for (Index k = 0; k <= lines.count; ++k) CheckStart{lines, entries, fault}(k);
}

void check_indices(Field indices, Index entries, Index length, int* fault) {
  for (Index k = 0; k < entries; ++k) CheckIndex{indices, length, fault}(k);
}

Index line_of(const Runs& lines, Index entry) {
  return first_not(lines.count,
                   [&](Index line) { return lines.starts.index_at(line + 1) <= entry; });
}

void store(const Words& words, const Word& word, Index target, std::uint64_t bits) {
  if (!word.is_wide) bits = static_cast<std::uint32_t>(bits);
  for (int f = word.targets.first; f < word.targets.end; ++f) {
    const Field& field = words.fields[f];
    field.set(target, bits >> field.shift & field.mask());
  }
}

Index digit_of(const Pass& pass, Index k) {
  return static_cast<Index>(load(pass, pass.key, k) >> pass.shift & ((1U << pass.bits) - 1));
}

void count_pass(const Pass& pass) {
  if (pass.lines.count > 0) {
    check_starts(pass.lines, pass.entries, pass.fault);
    check_indices(pass.fields[pass.key.first], pass.entries, pass.key_limit, pass.fault);
  }
  if (*pass.fault != 0) return;
  for (Index segment = 0; segment < pass.segments.count; ++segment) {
    const Range entries = pass.segment(segment);
    std::vector<Index> starts(1 << pass.bits);
    for (Index k = entries.begin; k < entries.end; ++k) ++starts[digit_of(pass, k)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), entries.begin);
    for (Index run = segment << pass.bits; const Index start : starts) {
      if (run < pass.sorted.count) pass.sorted.starts.set(run++, start);
    }
  }
  pass.sorted.starts.set(pass.sorted.count, pass.entries);
}

void move_pass(const Pass& pass) {
  for (const Field& field : pass.fields) {
    if (pass.checks_sources && field.limit != 0)
      check_indices(field, pass.entries, field.limit, pass.fault);
  }
  if (*pass.fault != 0) return;
  for (Index segment = 0; segment < pass.segments.count; ++segment) {
    const Range entries = pass.segment(segment);
    std::vector<Index> moved(1 << pass.bits);
    for (Index k = entries.begin; k < entries.end; ++k) {
      const Index digit = digit_of(pass, k);
      const Index target =
          pass.sorted.starts.index_at((segment << pass.bits) + digit) + moved[digit]++;
      for (int w = 0; w < pass.word_count; ++w) {
        const Index line = w == 0 ? line_of(pass.lines, k) : 0;
        store(pass, pass.words[w], target, load(pass, pass.words[w].sources, k) | line);
      }
    }
  }
}

void sort_batch(const BatchSort& sort, const Batch& batch) {
  std::vector<Index> order(batch.size);
  std::iota(order.begin(), order.end(), batch.begin);
  for (int w = sort.key_words - 1; w >= 0; --w) {
    const int low = sort.key[w].low;
    const int bits = sort.key[w].end + (w == 0 ? batch.digit_bits : 0) - low;
    if (bits == 0) continue;
    std::ranges::stable_sort(order, {}, [&](Index k) {
      return load(sort, sort.words[w].sources, k) >> low << (64 - bits);
    });
  }
  std::vector<std::uint64_t> kept(batch.size);
  for (const Word& word : std::span(sort.words).first(sort.word_count)) {
    for (int k = 0; k < batch.size; ++k) kept[k] = load(sort, word.sources, order[k]);
    for (int k = 0; k < batch.size; ++k) store(sort, word, batch.begin + k, kept[k]);
  }
}

Range entries_of_tile(const Buckets& b, Index tile) {
  return {tile << b.tile_bits, std::min((tile + 1) << b.tile_bits, b.entries)};
}

/// Writes a tile's records, and returns its pieces.
std::vector<Piece> split_tile(const Buckets& b, Index tile) {
  const Range entries = entries_of_tile(b, tile);
  b.first_lines[tile] = static_cast<unsigned>(line_of(b.lines, entries.begin));
  b.first_lines[tile + 1] = static_cast<unsigned>(line_of(b.lines, entries.end - 1));
  std::map<unsigned, std::vector<unsigned>> by_bucket;
  for (Index k = entries.begin; k < entries.end; ++k) {
    const Index index = b.indices.index_at(k);
    const Index later = std::min<Index>(line_of(b.lines, k) - b.first_lines[tile], b.far_line());
    const Index record =
        later << b.line_shift() | (k - entries.begin) << b.bits | index % (1 << b.bits);
    by_bucket[static_cast<unsigned>(index >> b.bits)].push_back(static_cast<unsigned>(record));
  }
  std::vector<Piece> pieces;
  for (auto source = static_cast<unsigned>(entries.begin); auto& [bucket, records] : by_bucket) {
    std::ranges::copy(records, b.records + source);
    source +=
        pieces.emplace_back(Piece{bucket, source, static_cast<unsigned>(records.size())}).size;
  }
  return pieces;
}

void probe_matrix(const Buckets& b) {
  check_starts(b.lines, b.entries, b.fault);
  for (int sample = 0; sample < Reports::sampled_tiles; ++sample) {
    const Range entries = entries_of_tile(b, b.tiles() * sample / Reports::sampled_tiles);
    std::set<Index> seen;
    for (Index k = entries.begin; k < entries.end; ++k)
      seen.insert(b.indices.index_at(k) >> b.bits);
    b.reports->is_tile_scattered.at(sample) = std::ssize(seen) > (1 << b.tile_bits) / 8;
  }
  int steps = 0;
  for (int sample = 0; sample < Buckets::sampled_entries; ++sample)
    steps += b.sample_symmetry(sample);
  b.reports->may_be_symmetric = steps <= Buckets::max_sampled_steps;
}

void copy_value(const Buckets& b, Index source, Index target) {
  const Index bytes = b.values.bytes;
  std::copy_n(static_cast<const std::byte*>(b.values.data) + source * bytes, bytes,
              static_cast<std::byte*>(b.new_values.data) + target * bytes);
}

void swap_plainly(const Buckets& b) {
  check_indices(b.indices, b.entries, b.new_lines.count, b.fault);
  b.reports->status = {*b.fault};
  if (*b.fault != 0) return;
  const auto entries_of = [&](Index line) {
    return Range{b.lines.starts.index_at(line), b.lines.starts.index_at(line + 1)};
  };
  for (Index line = 0; line <= b.lines.count; ++line)
    b.new_lines.starts.set(line, b.lines.starts.at(line));
  for (Index k = 0; k < b.entries; ++k) {
    const Index line = line_of(b.lines, k);
    const Index index = b.indices.index_at(k);
    const Index source = b.search_entry(entries_of(index), line);
    const bool rises = k == entries_of(line).begin || index > b.indices.index_at(k - 1);
    if (!rises || source == entries_of(index).end) {
      b.reports->may_be_symmetric = false;
      return;
    }
    b.new_indices.set(k, index);
    copy_value(b, source, k);
  }
}

void split_matrix(const Buckets& b) {
  check_indices(b.indices, b.entries, b.new_lines.count, b.fault);
  b.reports->status = {*b.fault};
  if (*b.fault != 0) return;
  Tally& tally = b.reports->status.tally;
  std::vector<Piece> pieces;
  for (Index tile = 0; tile < b.tiles(); ++tile)
    std::ranges::copy(split_tile(b, tile), std::back_inserter(pieces));
  tally.is_too_scattered = std::ssize(pieces) > b.max_pieces;
  b.counts->is_too_scattered = tally.is_too_scattered ? 1 : 0;
  if (tally.is_too_scattered) return;
  std::ranges::reverse_copy(pieces, b.found);
  std::fill_n(b.starts, b.count + 1, 0);
  std::fill_n(b.first_pieces, b.count + 1, 0);
  for (const Piece& piece : pieces) {
    b.starts[piece.bucket] += piece.size;
    ++b.first_pieces[piece.bucket];
  }
  for (const Index size : std::span(b.starts, b.count)) {
    if (size <= b.longest_short) {
      tally.longest_short_run = std::max(tally.longest_short_run, size);
    } else {
      ++tally.long_runs;
      tally.in_long_runs += size;
    }
  }
  std::exclusive_scan(b.starts, b.starts + b.count + 1, b.starts, Index{0});
  std::exclusive_scan(b.first_pieces, b.first_pieces + b.count + 1, b.first_pieces, 0U);
}

void sort_pieces(const Buckets& b) {
  if (*b.fault != 0 || b.counts->is_too_scattered != 0) return;
  const std::span pieces(b.found, b.first_pieces[b.count]);
  std::ranges::sort(pieces, {}, [](Piece piece) { return std::pair(piece.bucket, piece.source); });
  b.piece_starts[0] = 0;
  for (std::size_t k = 0; k < pieces.size(); ++k) {
    b.piece_sources[k] = pieces[k].source;
    b.piece_starts[k + 1] = b.piece_starts[k] + pieces[k].size;
  }
}

void merge_bucket(const Buckets& b, Index bucket) {
  std::vector<std::vector<unsigned>> sources(1 << b.bits);  // of each new line's records
  for (unsigned piece = b.first_pieces[bucket]; piece < b.first_pieces[bucket + 1]; ++piece) {
    for (unsigned k = 0; k < b.piece_starts[piece + 1] - b.piece_starts[piece]; ++k) {
      const unsigned source = b.piece_sources[piece] + k;
      sources[b.records[source] % sources.size()].push_back(source);
    }
  }
  Index target = b.starts[bucket];
  for (Index new_line = bucket << b.bits; const std::vector<unsigned>& own : sources) {
    if (new_line == b.new_lines.count) break;
    b.new_lines.starts.set(new_line++, target);
    for (const unsigned source : own) {
      const unsigned entry = b.entry_of(b.records[source], source);
      const unsigned later = b.records[source] >> b.line_shift();
      b.new_indices.set(target, later == b.far_line()
                                    ? b.search_line(entry)
                                    : b.first_lines[entry >> b.tile_bits] + later);
      copy_value(b, entry, target++);
    }
  }
}

/// Returns the modes that fall.
unsigned survey_entry(const Survey& survey, Index k) {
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
  return falling;
}

void survey_tensor(const Survey& survey) {
  const unsigned all = (1U << std::min(survey.order, Survey::tracked_modes)) - 1;
  unsigned fallen = 0;
  for (Index k = 0; k < survey.entries && survey.findings->has_stopped == 0; ++k) {
    fallen |= survey_entry(survey, k);
    if (survey.may_stop && fallen == all) survey.findings->has_stopped = 1;
  }
}

class PlainKernels final : public Kernels {
 public:
  /// So small that tests of a few thousand entries have long runs.
  [[nodiscard]] int tile_size() const override { return 256; }

  [[nodiscard]] Reports& reports(device::Priority priority) override {
    return reports_.at(static_cast<int>(priority));
  }

  void count(device::Queue& queue, const Pass& pass, std::byte* /*tables*/) override {
    device::launch(queue, 1, [pass](Index) { count_pass(pass); });
  }

  void move(device::Queue& queue, const Pass& pass, std::byte* /*tables*/) override {
    device::launch(queue, 1, [pass](Index) { move_pass(pass); });
  }

  [[nodiscard]] Index table_bytes(const PassShape& /*shape*/) const override { return 0; }

  void sort_batches(device::Queue& queue, const BatchSort& sort) override {
    device::launch(queue, 1, [sort](Index) {
      if (*sort.fault != 0) return;
      for (const Batch& batch : std::span(sort.batches, sort.count)) sort_batch(sort, batch);
    });
  }

  void probe(device::Queue& queue, const Buckets& buckets) override {
    device::launch(queue, 1, [buckets](Index) { probe_matrix(buckets); });
  }

  void swap_values(device::Queue& queue, const Buckets& buckets) override {
    device::launch(queue, 1, [buckets](Index) { swap_plainly(buckets); });
  }

  void split(device::Queue& queue, const Buckets& buckets) override {
    device::launch(queue, 1, [buckets](Index) { split_matrix(buckets); });
  }

  void order_pieces(device::Queue& queue, const Buckets& buckets) override {
    device::launch(queue, 1, [buckets](Index) { sort_pieces(buckets); });
  }

  void merge(device::Queue& queue, const Buckets& b, const Tally& /*tally*/,
             std::byte* /*tables*/) override {
    device::launch(queue, 1, [b](Index) {
      for (Index bucket = 0; bucket < b.count; ++bucket) merge_bucket(b, bucket);
      b.new_lines.starts.set(b.new_lines.count, b.entries);
    });
  }

  [[nodiscard]] Index table_bytes(const Buckets& /*buckets*/) const override { return 0; }

  void survey(device::Queue& queue, const Survey& survey) override {
    device::launch(queue, 1, [survey](Index) { survey_tensor(survey); });
  }

  void map(device::Queue& queue, Index count, const Map& map) override {
    device::launch(queue, 1, [count, map](Index) {
      for (Index k = 0; k < count; ++k) std::visit([k](const auto& body) { body(k); }, map);
    });
  }

 private:
  std::array<Reports, device::queue_count> reports_{};
};

}  // namespace

void install_plain_kernels(device::Device& device) {
  device.kernels<Kernels>([] { return std::make_unique<PlainKernels>(); });
}

}  // namespace yoke::transpose::gpu
