// Every vector unit, and every device, against the passes as they are defined.

#include "pricing/sweep.hpp"

#include <numbers>

#include "desk_book.hpp"
#include "device/buffer.hpp"
#include "pricing/cpu/sweeps.hpp"
#include "pricing/kernels.hpp"
#include "pricing/node_by_node.hpp"
#include "pricing/plan.hpp"
#include "pricing/sample_book.hpp"
#include "support/devices.hpp"

namespace yoke::pricing {
namespace {

/// Goes backwards, so that a pass which relied on the order of its nodes would fail.
struct OneThread {
  template <class Body>
  void each(int begin, int end, Body body) const {
    for (int j = end - 1; j >= begin; --j) body(j);
  }
};

class Sweeps : public test::OnDevice {
 protected:
  Sweeps() : schedules_(120) {
    for (Contract contract : sample_book(60, 11)) {
      const int k = static_cast<int>(terms_.size());
      if (k % 5 == 0) contract.exercise = Contract::Exercise::bermudan;
      contract.dates_per_year = 3;
      Terms& terms = add(contract, PricingOptions::Method(k % 7 == 0));
      terms.reach = k < 4 ? 40 : 6;
      const bool zooms =
          k % 3 == 0 && terms.dates == Terms::american && terms.rule != Rule::binomial;
      ask(std::max(terms.dates, 1) * (17 + 2 * k + k / 2 % 2), zooms ? 2 : 0);
    }
    test::DeskBook desk(11);
    for (int k = 0; k < 60; ++k) {
      Contract contract = desk.vanilla(static_cast<Contract::Exercise>(k % 3));
      if (k % 2 == 0) desk.add_barrier(contract);
      if (k % 5 < 3) desk.add_second_rate(contract);
      const Terms& terms = add(contract, PricingOptions::Method::theta);
      ask(2 * terms.first_steps, k % 4 == 1 && terms.is_exercisable_today() ? 3 : 0);
    }
  }

  /// Each task is a run of its own, with no more workspace than it needs.
  std::vector<SweepResult> on_device() {
    const int count = static_cast<int>(tasks_.size());
    std::vector<device::Buffer<std::byte>> arrays;
    const auto upload = [&]<class Item>(const Item* items, int size) {
      auto* const copy =
          reinterpret_cast<Item*>(arrays.emplace_back(device(), size * sizeof(Item)).data());
      if (size > 0) queue().copy(device::Copy::array(items, copy, size));
      return copy;
    };
    std::vector<Terms> moved = terms_;
    for (Terms& terms : moved) {
      terms.periods = upload(terms.periods, terms.period_count);
      terms.stages = upload(terms.stages, terms.stage_count);
    }
    std::vector<SweepResult> results(count);
    Batch batch{upload(moved.data(), count), upload(tasks_.data(), count),
                upload(results.data(), count)};
    for (int k = 0; k < count; ++k) {
      const int nodes = tasks_[k].nodes;
      batch.run = {k, 1, nodes, workspace_size(terms_[k], nodes), is_staged(terms_[k], tasks_[k])};
      kernels_for(device()).sweep(queue(), batch);
    }
    queue().copy(device::Copy::array(batch.results, results.data(), count));
    context().finish(device(), queue(), {});
    return results;
  }

  std::vector<SweepResult> on_unit(const cpu::VectorUnit& unit) {
    std::vector<SweepResult> results(tasks_.size());
    for (const Task& task : tasks_)
      results[task.contract] = cpu::sweep(unit, terms_[task.contract], task);
    return results;
  }

  void expect_as_defined(const std::vector<SweepResult>& results) {
    for (std::size_t k = 0; k < tasks_.size(); ++k) {
      std::vector<double> workspace(workspace_size(terms_[k], tasks_[k].nodes), NAN);
      const SweepResult defined =
          sweep(terms_[k], tasks_[k], NodeByNode<OneThread>{}, workspace.data());
      EXPECT_NEAR(results[k].jet.value, defined.jet.value, 1e-9) << k;
      EXPECT_NEAR(results[k].jet.slope, defined.jet.slope, 1e-7) << k;
      EXPECT_NEAR(results[k].clearance, defined.clearance, 1e-9) << k;
    }
  }

 private:
  Terms& add(const Contract& contract, PricingOptions::Method method) {
    Schedule& schedule = schedules_[terms_.size()];
    Terms& terms = terms_.emplace_back(terms_of(contract, {1e-4, method}, schedule));
    plan_sweeps(terms, 1e-4, schedule);
    return terms;
  }

  void ask(int steps, int zoom) {
    size_task(terms_.back(),
              tasks_.emplace_back(Task{static_cast<int>(tasks_.size()), steps, 0, zoom}));
  }

  std::vector<Schedule> schedules_;
  std::vector<Terms> terms_;
  std::vector<Task> tasks_;
};
YOKE_ON_EVERY_DEVICE(Sweeps);

TEST_P(Sweeps, AreAsDefined) {
  expect_as_defined(on_device());
  if (!device().info().is_host()) return;
  for (const cpu::VectorUnit& unit : cpu::vector_units()) {
    SCOPED_TRACE(unit.name);
    expect_as_defined(on_unit(unit));
  }
}

TEST(Kink, ItsTermsRestoreAnIntegralToFourthOrder) {
  // The integral of (exp(x) - exp(root))+ against the standard normal density
  const auto tail = [](double x) { return 0.5 * std::erfc(x / std::numbers::sqrt2); };
  constexpr int nodes = 200;
  for (const double root : {0.0, 0.013, 0.05, 0.088}) {
    std::vector<double> d(nodes + margin);
    for (int j = 0; j < nodes; ++j) d[j] = std::exp(0.1 * j - 10) - std::exp(root);
    std::vector<double> corrections(nodes);
    NodeByNode<OneThread>().correct_kinks<1>(nodes, d.data(), {{corrections.data(), 1}});
    double sum = 0;
    for (int j = 0; j < nodes; ++j) {
      const double density = std::exp(-0.5 * std::pow(0.1 * j - 10, 2)) * 0.3989422804014327;
      sum += 0.1 * density * (std::max(d[j], 0.0) + corrections[j]);
    }
    EXPECT_NEAR(sum, std::exp(0.5) * tail(root - 1) - std::exp(root) * tail(root), 1e-6);
  }
}

}  // namespace
}  // namespace yoke::pricing
