#include "dense/balance.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "dense/kernels.hpp"
#include "device/buffer.hpp"

namespace yoke::lu {
namespace {

/// Products shaped like the update, queued on one device.
class Trial {
 public:
  Trial(device::Device& device, Index order)
      : device_(device),
        depth_(order / 4),
        panel_(device, order, depth_, Layout::column_major),
        trailing_(device, depth_ + order, order, Layout::row_major) {
    device::Queue& queue = device.queue(device::Priority::low);
    for (const Matrix matrix : {panel_.view(), trailing_.view()}) {
      queue.fill(matrix.data, 0x3f, matrix.lines() * matrix.stride * sizeof(double));  // 0.00048
    }
    const Matrix u = trailing_.view().row_block({0, depth_});
    const Matrix c = trailing_.view().row_block({depth_, depth_ + order});
    marks_.push_back(queue.record());
    for (int product = 0; product < 5; ++product) {
      kernels_for(device).subtract_product(queue, panel_.view(), u, c);
      marks_.push_back(queue.record());
    }
  }

  /// The median, since the first product also starts threads and loads code.
  [[nodiscard]] double rate(const ContextState& context) const {
    context.await(device_, *marks_.back(), {"measure", 0});
    std::vector<double> seconds(marks_.size() - 1);
    for (std::size_t k = 0; k < seconds.size(); ++k) {
      seconds[k] = marks_[k + 1]->seconds_since(*marks_[k]);
    }
    std::ranges::sort(seconds);
    const Index order = panel_.view().rows;
    return real_product(2, order, order, depth_) / seconds[seconds.size() / 2];
  }

 private:
  device::Device& device_;
  Index depth_;
  device::MatrixBuffer panel_;
  device::MatrixBuffer trailing_;
  std::vector<device::EventPtr> marks_;
};

/// A trial of that order takes about 20 ms a product at the device's peak, and 12 order^2 bytes.
Index trial_order(const device::DeviceInfo& device, double bytes) {
  const double order = std::min(std::cbrt(0.04 * device.peak_flops), std::sqrt(bytes / 16));
  return std::clamp<Index>(round_down(static_cast<Index>(order), 256), 64, 4096);
}

}  // namespace

double UpdateRates::cpu_share() const {
  constexpr double min_share = 0.04;
  // Interchanges and solves take the CPU's time too, while a GPU hides them behind its products.
  const double useful = 0.9 * cpu;
  const double share = useful / (useful + gpu);
  return share >= min_share ? share : 0;
}

UpdateRates measure_update_rates(ContextState& context, device::Device& gpu, double gpu_bytes) {
  device::Device& cpu = context.host();
  const Trial on_gpu(gpu, trial_order(gpu.info(), gpu_bytes));
  const Trial on_cpu(cpu, trial_order(cpu.info(), cpu.available_bytes()));
  return {.gpu = on_gpu.rate(context), .cpu = on_cpu.rate(context)};
}

}  // namespace yoke::lu
