#include "suite/harness.hpp"
#include "suite/neural_net/cpu.hpp"
#include "suite/neural_net/kernels.cl.hpp"
#include "suite/neural_net/mnist.hpp"
#include "suite/neural_net/reference.hpp"
#include "suite/registration.hpp"
#include "suite/verify.hpp"

namespace yoke::suite {
namespace neural_net {
namespace {

// SHOC's, at every size: ten epochs.
constexpr Index training_digits = 5000;
constexpr Index test_digits = 1000;
constexpr Schedule full_schedule{.stretches = 500, .steps_per_stretch = 10};
constexpr double min_accuracy = 0.8;

struct TrainingSet {
  Digits training;
  Digits test;  ///< empty if the training is too short to learn anything
  Schedule schedule = full_schedule;
};

TrainingSet read_lesson(const std::string& folder) {
  return {read_mnist(folder, "train", training_digits), read_mnist(folder, "t10k", test_digits)};
}

TrainingSet choose_lesson(const Settings& settings, int threads) {
  if (settings.smoke) {
    constexpr Index count = Index{3} * batch;
    return {.training = settings.mnist ? read_mnist(*settings.mnist, "train", count)
                                       : generate_digits(count, 1, threads),
            .schedule = {.stretches = 2, .steps_per_stretch = 2}};
  }
  if (settings.mnist) return read_lesson(*settings.mnist);
  return {generate_digits(training_digits, 1, threads), generate_digits(test_digits, 2, threads)};
}

/// Small enough that no neuron starts out saturated.
double initial_value(Index parameter) {
  return (2 * random_unit(3, parameter) - 1) /
         std::sqrt(parameter < hidden_biases ? pixels : hidden);
}

Route on_cpu(const TrainingSet& lesson, const Data<float>& start, const Data<float>& history) {
  return {simd_loops, [=, &lesson] {
            std::vector<float> values(start.data(), start.data() + parameters);
            for (Index stretch = 0; stretch < lesson.schedule.stretches; ++stretch) {
              train(lesson.training, lesson.schedule.steps_of(stretch), values.data());
              std::ranges::copy(values, history.data() + stretch * parameters);
            }
          }};
}

Route by_shared_kernel(Harness& harness, const TrainingSet& lesson, const Data<float>& start,
                       const Data<float>& history) {
  constexpr int slices = 7;  // of whole packs, and few enough for any device's groups
  const device::Source source{"neural_net",
                              embedded::neural_net_kernels,
                              {{"PIXELS", pixels},
                               {"HIDDEN", hidden},
                               {"CLASSES", classes},
                               {"BATCH", batch},
                               {"LEARNING_RATE", learning_rate},
                               {"SLICES", slices}}};
  device::Kernel& kernel = harness.runtime().program(source).kernel("train");
  const Data<float> images = harness.input<float>(lesson.training.images);
  const Data<int> labels = harness.input<int>(lesson.training.labels);
  return {shared_kernel, [=, &kernel, &queue = harness.queue(), schedule = lesson.schedule] {
            kernel(queue, {1, hidden * slices}, images.data(), labels.data(),
                   static_cast<int>(labels.size()), start.data(), history.data(),
                   schedule.stretches, schedule.steps_per_stretch);
          }};
}

/// Training magnifies rounding errors without bound. So the reference repeats each stretch from the
/// device's parameters at its start.
std::string check_stretch(const TrainingSet& lesson, Index stretch, std::span<const float> before,
                          std::span<const float> after) {
  const Range steps = lesson.schedule.steps_of(stretch);
  Reference reference(before);
  reference.train(lesson.training, steps);
  const std::vector<double>& expected = reference.values();
  // Each image rounds a parameter once, and changes it by an amount that is about as uncertain as
  // a neuron's sum: by a rounding for each of its terms, at worst.
  const double roundings = real_product(steps.size(), batch, epsilon<float>);
  const double drift = real_product(pixels, epsilon<float>);
  const std::string failure = compare(after, 1, [&](Index k) {
    return Expected(expected[k], roundings * std::abs(expected[k]) + drift);
  });
  return failure.empty() ? "" : fmt::format("after step {}, {}", steps.end, failure);
}

std::string check(const TrainingSet& lesson, std::span<const float> start,
                  std::span<const float> history, int threads) {
  const auto after = [&](Index stretch) {
    return stretch < 0 ? start : history.subspan(stretch * parameters, parameters);
  };
  std::vector<std::string> failures(lesson.schedule.stretches);
  for_each_task(std::ssize(failures), threads, [&](Index stretch, int) {
    failures[stretch] = check_stretch(lesson, stretch, after(stretch - 1), after(stretch));
  });
  for (const std::string& failure : failures) {
    if (!failure.empty()) return failure;
  }
  if (lesson.test.size() == 0) return "";
  const double accuracy = Reference(history.last(parameters)).accuracy(lesson.test);
  if (accuracy >= min_accuracy) return "";
  return fmt::format("the weights are right, but only {:.1f}% of the test digits are, not {}%",
                     100 * accuracy, 100 * min_accuracy);
}

void run(Harness& harness) {
  const TrainingSet lesson = choose_lesson(harness.settings(), harness.threads());
  const Data<float> start = harness.input<float>(parameters, initial_value);
  const Data<float> history = harness.output<float>(Index{parameters} * lesson.schedule.stretches);
  const Trials trials = harness.measure(
      harness.on_cpu() ? on_cpu(lesson, start, history)
                       : by_shared_kernel(harness, lesson, start, history),
      [&] { return check(lesson, start.on_host(), harness.fetch(history), harness.threads()); });

  const Index shown = Index{batch} * lesson.schedule.stretches * lesson.schedule.steps_per_stretch;
  const double digit_bytes = real_product(lesson.training.size(), pixels + 1, sizeof(float));
  harness.report({.name = "Learning-Rate",
                  .attribute = fmt::format("{}training_sets", shown),
                  .unit = "training_sets/s",
                  .amount = static_cast<double>(shown),
                  .demand = {.bytes = digit_bytes + history.bytes(),
                             .operations = real_product(4, parameters, shown)},
                  .transfers = Transfers{digit_bytes + start.bytes(), start.bytes(), false}},
                 {trials});
}

void check_inputs(const Settings& settings) {
  if (settings.mnist) choose_lesson(settings, 1);
}

}  // namespace
}  // namespace neural_net

void add_neural_net(Catalog& catalog) {
  catalog.push_back({.name = "NeuralNet",
                     .level = 1,
                     .summary = "the training of a small network to read digits",
                     .run = neural_net::run,
                     .check_inputs = neural_net::check_inputs});
}

}  // namespace yoke::suite
