#include "bsde/cpu/program.hpp"

#include <exception>
#include <mutex>
#include <optional>

#include "bsde/cpu/batch_worker.hpp"
#include "bsde/cpu/worker.hpp"
#include "bsde/sampling/bounds.hpp"
#include "bsde/sampling/picard.hpp"
#include "device/task_device.hpp"

namespace yoke::bsde::cpu {
namespace {

class CpuProgram final : public Program {
 public:
  CpuProgram(const Equation& equation, Job::Kind kind) : equation_(equation) {
    if (steps_through_dates(kind)) code_.emplace(equation);
  }

  void launch(device::Queue& queue, const Job& job) override {
    device::launch(queue, job.kind == Job::Kind::evaluate ? 1 : job.chunks,
                   [this, job](Index tile) {
                     try {
                       run(job, static_cast<int>(tile));
                     } catch (...) {
                       const std::scoped_lock lock(mutex_);
                       failure_ = std::current_exception();
                     }
                   });
  }

  void rethrow() override {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void run(const Job& job, int chunk) const {
    if (job.kind == Job::Kind::evaluate) return evaluate(equation_, job);
    if (job.kind == Job::Kind::picard) {
      Worker worker(equation_);
      return Picard(worker, job).run(chunk);
    }
    BatchWorker worker(code_.value());
    Bounds(worker, job).run(chunk);
  }

  const Equation& equation_;
  std::optional<BatchCode> code_;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace

std::shared_ptr<Program> make_program(const Equation& equation, Job::Kind kind) {
  return std::make_shared<CpuProgram>(equation, kind);
}

void evaluate(const Equation& equation, const Job& job) {
  const bool is_driver = job.function == Function::driver;
  const double* const x = job.points;
  const double* const y = is_driver ? x + job.count : x;
  const double* const z = is_driver ? y + job.count : x;
  if (is_driver && equation.callable) {
    for (Index k = 0; k < job.count; ++k) {
      job.sums[k] = equation.callable(job.time, {x + k, 1}, y[k], {z + k, 1});
    }
    return;
  }
  // Rows stay in the cache. The last one overlaps the one before it.
  const Index width = std::min<Index>(job.count, 128);
  Interpreter interpreter(equation.formula(job.function), Interpreter::Rows::points,
                          static_cast<int>(width));
  for (Index next = 0; next < job.count; next += width) {
    const Index k = std::min(next, job.count - width);
    std::copy_n(interpreter(job.time, x + k, y + k, z + k), width, job.sums + k);
  }
}

}  // namespace yoke::bsde::cpu
