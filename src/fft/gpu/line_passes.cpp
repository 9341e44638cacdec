#include "fft/gpu/line_passes.hpp"

#include <algorithm>

namespace yoke::fft::gpu {
namespace {

using Factor = std::complex<double>;
using Entry = PassList::Entry;

constexpr Factor i{0, 1};

/// With c[j] = exp(-i pi j^2 / n), X[k] = c[k] sum of (x[j] c[j]) conj(c[k - j]): a convolution.
/// For the other algorithms c is 1.
class Chirp {
 public:
  Chirp(Algorithm algorithm, Index n) : is_one_(algorithm != Algorithm::bluestein), w_(2 * n) {}

  [[nodiscard]] bool is_one() const { return is_one_; }
  Factor operator()(Index j) const { return is_one_ ? 1 : w_(j * j); }

  /// The filter, in which k - j is below `outputs` or else negative.
  [[nodiscard]] Entry taps(Index points, Index outputs) const {
    return [=, *this](Index d) { return conj((*this)(d < outputs ? d : points - d)); };
  }

 private:
  bool is_one_;
  RootsOfUnity w_;
};

/// The powers of a generator modulo a prime p, and then 0. With them
/// X[g^-q] = x[0] + sum of x[g^j] w^(g^(j - q)): a convolution of p - 1 points.
std::vector<int> rader_order(Index p) {
  std::vector<int> powers;
  for (Index g = 2; std::ssize(powers) < p - 1; ++g) {
    powers = {1};
    while (powers.back() * g % p != 1) powers.push_back(static_cast<int>(powers.back() * g % p));
  }
  powers.push_back(0);
  return powers;
}

/// The line as so many columns.
Side by_columns(Side side, Index columns) {
  side.form.place = {1, static_cast<int>(columns)};
  side.form.max_points = static_cast<int>(ceil_div(side.form.length, columns));
  side.form.min_points = static_cast<int>(side.form.length / columns);
  return side;
}

/// As rows of so many points.
Side by_rows(Side side, Index points) {
  side.form.place = {static_cast<int>(points), 1};
  side.form.max_points = side.form.min_points = static_cast<int>(points);
  return side;
}

Side with_factors(Side side, Spacing place, const void* factors) {
  side.form.factors = Factors::table;
  side.form.factor_place = place;
  side.data.factors = factors;
  return side;
}

/// The scratch as columns, with point j of column c multiplied by `first_factor(c)` w^(c j).
Side twiddled(const Side& scratch, Index columns, const Entry& first_factor) {
  Side side = by_columns(scratch, columns);
  side.form.factors = Factors::geometric;
  side.form.factor_place = side.form.place;
  side.first_factor = first_factor;
  side.twiddle_period = side.form.length;
  return side;
}

/// A convolution's kernel leaves the conjugate, and so does a transform that stands for the way
/// back.
Side conjugated(Side side) {
  side.form.conjugates = !side.form.conjugates;
  return side;
}

class TransformBuilder {
 public:
  TransformBuilder(PassList& passes, const Ends& ends) : passes_(passes), ends_(ends) {}

  void in_one_pass(const OnChip& pass) {
    const Chirp c(pass.algorithm, pass.length);
    PassSpec spec{chirped_input(1, c, 1), by_columns(ends_.output, 1)};
    if (ends_.line.has_pairs) {
      unfold(spec, c);
    } else {
      spec.output = chirped_output(1, c, 1);
    }
    add(pass, spec);
  }

  /// The chirp after the first pass, the twiddles and the chirp before the second are one table.
  void in_four_steps(const OnChip& first, const OnChip& second) {
    const Index n1 = first.length;
    const Index n2 = second.length;
    const Chirp c1(first.algorithm, n1);
    const Chirp c2(second.algorithm, n2);
    const Side scratch = passes_.scratch(n1 * n2);
    add(first, {chirped_input(n2, c1, n2), by_rows(scratch, n1), n2});

    if (second.algorithm == Algorithm::mixed_radix)
      return add(second, {twiddled(scratch, n1, c1), by_columns(ends_.output, n1), n1});
    const RootsOfUnity w(n1 * n2);
    const std::vector<int> order =
        second.algorithm == Algorithm::rader ? rader_order(n2) : std::vector<int>();
    const void* const twiddles = passes_.table(n1 * n2, [&](Index at) {
      const Index column = order.empty() ? at / n1 : order[at / n1];
      return c1(at % n1) * w(at % n1 * column) * c2(column);
    });
    const Side input = by_columns(scratch, n1);
    add(second, {with_factors(input, input.form.place, twiddles), chirped_output(n1, c2, n1), n1});
  }

  void by_long_convolution(const Method& method) {
    const Index rows = method.passes[0].length;
    const Index columns = method.passes[1].length;
    const Chirp c(Algorithm::bluestein, ends_.line.length);
    convolve_in_three_passes(
        passes_, method, chirped_input(columns, c, 1), chirped_output(columns, c, 1),
        passes_.spectrum(rows, columns, c.taps(rows * columns, ends_.line.output.points)));
  }

  static void convolve_in_three_passes(PassList& passes, const Method& method, const Side& input,
                                       const Side& output, const void* filter) {
    const Index rows = method.passes[0].length;
    const Index columns = method.passes[1].length;
    const Side scratch = passes.scratch(rows * columns);
    const Side middle = twiddled(scratch, columns, [](Index) { return Factor(1); });
    passes.add(method.passes[0].tile, {input, middle, columns});
    passes.add(method.passes[1].tile,
               {by_rows(scratch, columns), by_rows(scratch, columns), rows, filter});
    passes.add(method.passes[2].tile, {middle, conjugated(output), columns});
  }

 private:
  /// The input as `columns`, with sample s multiplied by c[s / `repeats`].
  Side chirped_input(Index columns, const Chirp& c, Index repeats) {
    Side side = by_columns(ends_.input, columns);
    if (const Index h = side.form.length; side.form.samples == Samples::folded_spectrum)
      side.data.roots = passes_.table(h, RootsOfUnity(2 * h));
    return chirped(side, c, repeats);
  }

  /// The factors of a store come before its conjugation.
  Side chirped_output(Index columns, const Chirp& c, Index repeats) {
    return chirped(by_columns(ends_.output, columns), c, repeats, true);
  }

  Side chirped(const Side& side, const Chirp& c, Index repeats, bool is_conjugated = false) {
    if (c.is_one()) return side;
    const void* const factors = passes_.table(ceil_div(side.form.length, repeats), [&](Index j) {
      return is_conjugated ? conj(c(j)) : c(j);
    });
    return with_factors(side, repeats == 1 ? side.form.place : Spacing{0, 1}, factors);
  }

  /// X[k] = Z[k] (1 - i w^k) / 2 + conj(Z[h - k]) (1 + i w^k) / 2, where Z[h] is Z[0] and
  /// w = exp(-i pi / h).
  void unfold(PassSpec& spec, const Chirp& c) {
    const Index h = ends_.line.length;
    const Index count = h / 2 + 1;
    const RootsOfUnity w(2 * h);
    spec.pairs = Pairs::in_result;
    spec.pair_length = h;
    spec.pair_factors = passes_.table(4 * count, [&](Index at) {
      const Index k = at < 2 * count ? at % count : h - at % count;
      const Factor f = at / count % 2 == 0 ? c(k % h) * (1.0 - i * w(k)) / 2.0
                                           : conj(c((h - k) % h)) * (1.0 + i * w(k)) / 2.0;
      return c.is_one() ? f : conj(f);
    });
  }

  /// With the convolution of its algorithm.
  void add(const OnChip& pass, PassSpec spec) {
    const Index points = pass.tile.problem.points;
    if (pass.algorithm != Algorithm::mixed_radix) spec.output = conjugated(spec.output);
    if (pass.algorithm == Algorithm::bluestein) {
      spec.filter = passes_.spectrum(
          1, points, Chirp(pass.algorithm, pass.length).taps(points, spec.output.form.max_points));
    } else if (pass.algorithm == Algorithm::rader) {
      std::vector<int> order = rader_order(pass.length);
      spec.input.data.order = passes_.table(order);
      std::reverse(order.begin() + 1, order.end() - 1);
      spec.output.data.order = passes_.table(order);
      spec.input.form.has_order = spec.output.form.has_order = true;
      const RootsOfUnity w(pass.length);
      spec.filter = passes_.spectrum(1, points, [&](Index d) { return w(order[d]); });
    }
    passes_.add(pass.tile, spec);
  }

  PassList& passes_;
  const Ends& ends_;
};

}  // namespace

void add_transform(PassList& passes, const Ends& ends, const Method& method) {
  TransformBuilder builder(passes, ends);
  if (method.passes.size() == 1) return builder.in_one_pass(method.passes[0]);
  if (method.passes.size() == 2) return builder.in_four_steps(method.passes[0], method.passes[1]);
  builder.by_long_convolution(method);
}

void add_convolution(PassList& passes, const Ends& ends, const Method& method) {
  if (method.passes.size() == 3) {
    const Index columns = method.passes[1].length;
    return TransformBuilder::convolve_in_three_passes(
        passes, method, by_columns(ends.input, columns), by_columns(ends.output, columns), nullptr);
  }
  passes.add(method.passes[0].tile,
             {.input = by_columns(ends.input, 1),
              .output = conjugated(by_columns(ends.output, 1)),
              .pairs = ends.line.has_pairs ? Pairs::in_spectrum : Pairs::none,
              .pair_length = ends.line.has_pairs ? ends.line.length : 0});
}

}  // namespace yoke::fft::gpu
