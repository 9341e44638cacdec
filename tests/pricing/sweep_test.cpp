// Every vector unit, and every device, against the passes as they are defined.

#include "bsde/book/sweep.hpp"

#include <numbers>

#include "bsde/book/kernels.hpp"
#include "bsde/book/node_by_node.hpp"
#include "bsde/book/plan.hpp"
#include "bsde/book/sample_book.hpp"
#include "bsde/cpu/sweeps.hpp"
#include "device/buffer.hpp"
#include "support/devices.hpp"

namespace yoke::bsde {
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
  Sweeps() {
    for (Contract contract : sample_book(60, 11)) {
      const int k = static_cast<int>(terms_.size());
      if (k % 5 == 0) contract.exercise = Contract::Exercise::bermudan;
      contract.dates_per_year = 3;
      Terms& terms =
          terms_.emplace_back(terms_of(contract, {1e-4, PricingOptions::Method(k % 7 == 0)}));
      terms.reach = k < 4 ? 40 : 6;
      const int steps = std::max(terms.dates, 1) * (17 + 2 * k + k / 2 % 2);
      tasks_.push_back({k, steps, node_count(terms, steps)});
    }
  }

  std::vector<SweepResult> on_device() {
    const int count = static_cast<int>(tasks_.size());
    std::vector<SweepResult> results(count);
    const device::Buffer<Terms> terms(device(), count);
    const device::Buffer<Task> tasks(device(), count);
    const device::Buffer<SweepResult> jets(device(), count);
    queue().copy(device::Copy::array(terms_.data(), terms.data(), count));
    queue().copy(device::Copy::array(tasks_.data(), tasks.data(), count));
    kernels_for(device()).sweep(queue(),
                                {terms.data(), tasks.data(), jets.data(), {{0, count, 1600}}});
    queue().copy(device::Copy::array(jets.data(), results.data(), count));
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
      std::vector<double> workspace(workspace_size(tasks_[k].nodes), NAN);
      const SweepResult defined =
          sweep(terms_[k], tasks_[k], NodeByNode<OneThread>{}, workspace.data());
      EXPECT_NEAR(results[k].jet.value, defined.jet.value, 1e-9) << k;
      EXPECT_NEAR(results[k].jet.slope, defined.jet.slope, 1e-7) << k;
      EXPECT_NEAR(results[k].clearance, defined.clearance, 1e-9) << k;
    }
  }

 private:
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
    std::vector<double> d(nodes);
    for (int j = 0; j < nodes; ++j) d[j] = std::exp(0.1 * j - 10) - std::exp(root);
    double sum = 0;
    for (int j = 0; j < nodes; ++j) {
      const double density = std::exp(-0.5 * std::pow(0.1 * j - 10, 2)) * 0.3989422804014327;
      sum += 0.1 * density * (std::max(d[j], 0.0) + kink_term_at(d.data(), j, nodes));
    }
    EXPECT_NEAR(sum, std::exp(0.5) * tail(root - 1) - std::exp(root) * tail(root), 1e-6);
  }
}

}  // namespace
}  // namespace yoke::bsde
