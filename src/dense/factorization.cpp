#include "dense/factorization.hpp"

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

#include "core/short_slice.hpp"
#include "dense/substitution.hpp"

namespace yoke::lu {
namespace {

using device::EventPtr;
using device::Priority;

/// How far the host may queue ahead of the device: far enough never to starve it, and near enough
/// to report true progress and to stop promptly.
constexpr std::size_t steps_ahead = 2;

/// Sections start at multiples of the products' tile width.
constexpr Index section_grain = 128;

}  // namespace

template <class T>
Factorization<T>::Factorization(ContextState& context, device::Device& device,
                                const comm::Grid& grid, const Problem& problem, Tuning tuning,
                                const Methods<T>& methods)
    : job_(context, grid, problem, std::move(tuning)),
      device_(device),
      high_(device.queue(Priority::high)),
      medium_(device.queue(Priority::medium)),
      steps_(device, context.ledger()),
      panels_(job_, device, steps_, methods.panel),
      trailing_(job_, device, steps_, methods.update) {}

template <class T>
double Factorization<T>::workspace_bytes(const Problem& problem, const Tuning& tuning,
                                         comm::GridShape grid) {
  const Extent extent = Extent::largest(problem, tuning, grid);
  return PanelFactorizer<T>::bytes(extent, problem.n) +
         TrailingUpdate<T>::bytes(extent, tuning.emulation);
}

template <class T>
double Factorization<T>::host_workspace_bytes(const Problem& problem, const Tuning& tuning,
                                              comm::GridShape grid) {
  return TrailingUpdate<T>::host_bytes(Extent::largest(problem, tuning, grid),
                                       tuning.cpu_update_share);
}

template <class T>
void Factorization<T>::factor(const LocalMatrix<T>& a, const std::function<void()>& at_midpoint) {
  const Index n = job_.problem.n;
  if (n == 0) return;
  std::optional<ShortSlice> for_messages;
  if (job_.grid.all.size() > 1) for_messages.emplace();
  split_ = 0;
  job_.columns_done = 0;
  trailing_.begin(a, job_.columns.local(panel_from(panel_from(0).end)));

  std::deque<std::pair<EventPtr, Index>> milestones;
  PanelInFlight current = factor_panel(a, panel_from(0), 0);
  while (true) {
    const Range done = current.factored.panel.columns();
    const Range next = panel_from(done.end);
    apply_panel(current, next);
    if (at_midpoint && done.begin <= n / 2 && n / 2 < done.end) {
      wait_for_all();
      at_midpoint();
    }
    if (next.empty()) break;
    current =
        factor_panel(a, next, (current.factored.buffer + 1) % job_.extent.panel_buffer_count());

    milestones.emplace_back(current.ready, done.end);
    if (milestones.size() > steps_ahead) {
      job_.await(device_, *milestones.front().first);
      job_.columns_done = milestones.front().second;
      milestones.pop_front();
      steps_.collect();
    }
  }
  job_.columns_done = n;
  wait_for_all();
}

/// The columns of the panel that starts at `column`. A panel stays within one block, so within one
/// process column. It takes the rest of the block if that is at most 1.5 times the wanted width.
template <class T>
Range Factorization<T>::panel_from(Index column) const {
  const Index rest_of_block =
      std::min(round_up(column + 1, job_.problem.block), job_.problem.n) - column;
  const Index wanted = job_.tuning.panel_width(job_.problem.n - column);
  const bool take_rest = rest_of_block <= std::min(wanted + wanted / 2, job_.tuning.widest_panel);
  return {column, column + (take_rest ? rest_of_block : wanted)};
}

/// The boundary stays where it is for many steps, because a section that grows must wait for the
/// other one's last update. It moves when the left section is down to 1/8 of the columns, and so
/// too short to overlap the right one's swaps and solve.
template <class T>
std::vector<Range> Factorization<T>::sections(Range columns) {
  if (columns.empty()) return {};
  if (columns.size() < job_.tuning.split_columns) return {columns};
  if (split_ - columns.begin <= columns.size() / 8) {
    const Index half = ceil_div(columns.size(), 2);
    split_ = columns.begin + (half > section_grain ? round_down(half, section_grain) : half);
  }
  return {{columns.begin, split_}, {split_, columns.end}};
}

template <class T>
auto Factorization<T>::factor_panel(const LocalMatrix<T>& a, Range columns, int buffer)
    -> PanelInFlight {
  trailing_.await_readers(buffer);
  FactoredPanel<T> factored = panels_.factor(a, columns, buffer);
  trailing_.plan_exchange(factored);
  return {std::move(factored), high_.record()};
}

template <class T>
void Factorization<T>::apply_panel(const PanelInFlight& current, Range next_panel) {
  const Panel<T>& panel = current.factored.panel;
  const Range ahead = job_.columns.local(next_panel);
  const Range resident = trailing_.begin_step(panel);
  trailing_.update_look_ahead(panel, ahead);

  medium_.wait(*current.ready);
  for (const Range section : sections({std::max(resident.begin, ahead.end), resident.end})) {
    trailing_.update_section(panel, section);
  }
  trailing_.end_step(current.factored, ahead, job_.columns.local(panel_from(next_panel.end)));
}

template <class T>
std::vector<T> Factorization<T>::back_substitute(const LocalMatrix<T>& a) {
  std::vector<T> x(a.rows());
  if (job_.problem.n == 0) return x;
  // The panels' buffers are free by now.
  const Substitution<T> substitution(job_, device_, a, panels_.buffer(0), panels_.buffer(1),
                                     "back substitution");
  steps_.run(high_, substitution.cost(1), [&] {
    substitution.take_carried_rhs();
    substitution.solve(Triangle::upper);
  });
  substitution.download(x);
  wait_for_all();
  return x;
}

template <class T>
void Factorization<T>::solve(const LocalMatrix<T>& a, std::span<T> b)
  requires(!is_pivoted<T>)
{
  if (job_.problem.n == 0) return;
  const Substitution<T> substitution(job_, device_, a, panels_.buffer(0), panels_.buffer(1),
                                     "substitution");
  substitution.upload(b);
  steps_.run(high_, substitution.cost(2), [&] {
    substitution.solve(Triangle::unit_lower);
    substitution.solve(Triangle::upper);
  });
  substitution.download(b);
  wait_for_all();
}

/// After this, the CPU has no share left.
template <class T>
void Factorization<T>::wait_for_all() {
  trailing_.finish();
  for (const Priority priority : device::priorities) job_.finish(device_, device_.queue(priority));
  steps_.collect();
}

template class Factorization<float>;
template class Factorization<double>;

}  // namespace yoke::lu
