#include "pricing/implicit/event.hpp"

#include <algorithm>

#include "pricing/rough_cell.hpp"

namespace yoke::pricing::implicit {
namespace {

struct Values {
  double value = 0;
  Sensitivities sensitivities;

  Values operator+(const Values& other) const {
    return {value + other.value, sensitivities + other.sensitivities};
  }
  Values operator*(double factor) const { return {value * factor, sensitivities * factor}; }
};

struct Cell {
  double low;
  double high;

  [[nodiscard]] double price_at(double u) const { return low + u * (high - low); }
  [[nodiscard]] double share_of(double price) const { return (price - low) / (high - low); }
};

/// Lagrange's polynomial in the price, through up to `points` nodes that have no kink between them.
Values interpolate(const LaterValues& later, double price, int points) {
  const std::span<const Node> nodes = later.nodes;
  const int last = static_cast<int>(nodes.size()) - 1;
  price = std::clamp(price, nodes.front().price, nodes.back().price);
  const auto above = std::ranges::upper_bound(nodes.first(last), price, {}, &Node::price);
  const int cell = static_cast<int>(above - nodes.begin()) - 1;
  int low = 0;
  int high = last;
  for (const int kink : later.kinks) {
    if (kink > cell) high = std::min(high, kink);
    if (kink <= cell) low = std::max(low, kink);
  }
  points = std::min(points, high - low + 1);
  const int first = std::clamp(cell + 1 - points / 2, low, high + 1 - points);
  Values sum;
  for (int j = first; j < first + points; ++j) {
    double weight = 1;
    for (int k = first; k < first + points; ++k) {
      if (k != j) weight *= (price - nodes[k].price) / (nodes[j].price - nodes[k].price);
    }
    sum = sum + Values{later.values[j], later.sensitivities[j]} * weight;
  }
  return sum;
}

class Crossing {
 public:
  Crossing(const Event& event, const Frame& frame, const LaterValues& later,
           const LaterValues* knocked_in)
      : event_(event), frame_(frame), later_(later), knocked_in_(knocked_in) {}

  [[nodiscard]] Sample<Values> at_node(std::size_t j) const {
    const double price = later_.nodes[j].price * frame_.growth;
    if (later_.values == nullptr || event_.dividend > 0) return (*this)(price);
    return exercise(price, {later_.values[j], later_.sensitivities[j]});
  }

  /// At a price of that time.
  Sample<Values> operator()(double price) const {
    const Barrier& barrier = later_.terms.barrier;
    const double after = std::max(price - event_.dividend, 0.0);
    const bool touches = event_.dividend > 0 && barrier.side < 0 && barrier.is_touched_at(after);
    if (touches && barrier.knocks_out()) return exercise(price, {barrier.rebate});
    return exercise(price, held(touches && knocked_in_ != nullptr ? *knocked_in_ : later_, after));
  }

 private:
  [[nodiscard]] Values held(const LaterValues& later, double price) const {
    const Terms& terms = later.terms;
    if (later.values != nullptr)
      return interpolate(later, price / frame_.growth, event_.dividend > 0 ? 4 : 2);
    return {later.is_pending ? terms.barrier.rebate
                             : frame_.discount * terms.claim.at(price).value};
  }

  [[nodiscard]] Sample<Values> exercise(double price, const Values& held) const {
    if (!event_.is_exercise_date || later_.is_pending) return {held, -1};
    const double payoff = frame_.discount * later_.terms.claim.at(price).value;
    return {payoff > held.value ? Values{payoff} : held, payoff - held.value};
  }

  const Event& event_;
  const Frame& frame_;
  const LaterValues& later_;
  const LaterValues* knocked_in_;
};

}  // namespace

void cross(const Event& event, const Frame& frame, const LaterValues& later,
           const LaterValues* knocked_in, double* values, Sensitivities* sensitivities) {
  const Crossing crossing(event, frame, later, knocked_in);
  const Breaks breaks(later.terms, event.dividend);
  const auto add = [&](std::size_t j, const Values& terms) {
    values[j] += terms.value;
    sensitivities[j] = sensitivities[j] + terms.sensitivities;
  };
  Sample<Values> last{};
  for (std::size_t j = 0; j < later.nodes.size(); ++j) {
    const Sample<Values> sample = crossing.at_node(j);
    values[j] = sample.value.value;
    sensitivities[j] = sample.value.sensitivities;
    const Node& left = later.nodes[j == 0 ? 0 : j - 1];
    const Node& right = later.nodes[j];
    const double low = left.price * frame.growth;
    const double high = right.price * frame.growth;
    if (j > 0 && ((sample.gain > 0) != (last.gain > 0) || breaks.has_any(low, high))) {
      const CellTerms<Values> terms =
          missed_in_cell<Values>(Cell{low, high}, breaks, {last.value, sample.value}, crossing);
      add(j - 1, terms.left * (2 * left.up / (left.down + left.up)));
      add(j, terms.right * (2 * right.down / (right.down + right.up)));
    }
    last = sample;
  }
}

}  // namespace yoke::pricing::implicit
