#include "bsde/equation/grid/formulas.hpp"

#include "bsde/cpu/program.hpp"

namespace yoke::bsde {

Formulas::Formulas(ContextState& context, device::Device& device, const Equation& equation)
    : context_(context),
      device_(device),
      equation_(equation),
      program_(make_program(device, equation, Job::Kind::evaluate)) {}

void Formulas::evaluate(Function function, double time, std::span<const double> points,
                        std::span<double> values) {
  const Stopwatch clock;
  const Job job{.count = std::ssize(values),
                .chunks = static_cast<int>(values.size()),
                .sums = values.data(),
                .function = function,
                .time = time,
                .points = points.data()};
  if (device_.info().is_host()) {
    cpu::evaluate(equation_, job);
  } else {
    evaluate_on_gpu(job, points, values);
  }
  seconds_ += clock.seconds();
}

void Formulas::raise_to_obstacle(std::span<const double> times, std::span<const double> x,
                                 std::span<double> values) {
  obstacle_.resize(values.size());
  for (const double time : times) {
    evaluate(Function::obstacle, time, x, obstacle_);
    std::ranges::transform(values, obstacle_, values.begin(),
                           [](double a, double b) { return operate<Op::max>(a, b, 0); });
  }
}

void Formulas::evaluate_on_gpu(Job job, std::span<const double> points, std::span<double> values) {
  if (const Index size = std::ssize(points) + job.count; size > capacity_) {
    buffer_.reset();
    context_.require_memory(device_, real_product(size, sizeof(double)), "the grid");
    buffer_.emplace(device_, size);
    capacity_ = size;
  }
  job.points = buffer_->data();
  job.sums = buffer_->data() + points.size();
  device::Queue& queue = device_.queue(device::Priority::high);
  queue.copy(device::Copy::array(points.data(), buffer_->data(), std::ssize(points)));
  program_->launch(queue, job);
  queue.copy(device::Copy::array(job.sums, values.data(), job.count));
  const device::EventPtr done = queue.record();
  while (!done->wait_for(std::chrono::seconds(1))) {
  }
}

}  // namespace yoke::bsde
