#include "device/operand.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "yoke/error.hpp"

namespace yoke::device {

void check_layout(const MatrixView<const char>& matrix, std::string_view name) {
  // BLAS takes 32-bit dimensions; the margin leaves room for padding.
  constexpr Index largest = std::numeric_limits<int>::max() - 1024;
  if (std::min({matrix.rows, matrix.cols, matrix.stride}) < 0 ||
      std::max({matrix.rows, matrix.cols, matrix.stride}) > largest) {
    throw InputError(fmt::format("{} is {} x {} with stride {}; each must be from 0 to {}", name,
                                 matrix.rows, matrix.cols, matrix.stride, largest));
  }
  if (matrix.stride < matrix.line_length()) {
    throw InputError(fmt::format("{} has stride {}, less than the {} entries of a {}", name,
                                 matrix.stride, matrix.line_length(),
                                 matrix.by_rows() ? "row" : "column"));
  }
  if (matrix.data == nullptr && !matrix.empty()) {
    throw InputError(
        fmt::format("{} is {} x {}, but its data is null", name, matrix.rows, matrix.cols));
  }
}

Operand::Operand(MatrixView<const double> view, std::string_view name) : memory_(view.memory) {
  const MatrixView<const double> matrix = checked_matrix(view, name);
  // Only `send_back` and the caller's own kernels write.
  callers_ = {const_cast<double*>(matrix.data), matrix.rows, matrix.cols, matrix.stride,
              matrix.layout};
}

Device& Operand::place(ContextState& context, std::initializer_list<const Operand*> operands,
                       const Workload& work) {
  Device* holder = nullptr;
  for (const Operand* operand : operands) {
    if (operand->memory_ == Memory::host || operand->callers_.empty()) continue;
    Device& device = context.place_with(operand->callers_.data);
    if (holder != nullptr && holder != &device) {
      throw InputError(fmt::format("the arrays are on different GPUs, {} and {}",
                                   holder->info().id(), device.info().id()));
    }
    holder = &device;
  }
  return holder != nullptr ? *holder : context.place(work);
}

double Operand::staging_bytes(const Device& device) const {
  return needs_copy(device) ? MatrixBuffer::bytes(rows(), cols(), callers_.layout) : 0;
}

Matrix Operand::bring_to(Device& device, StepLog& steps) {
  if (!needs_copy(device)) return callers_;
  const Matrix staged = copy_.emplace(device, rows(), cols(), callers_.layout).view();
  Queue& queue = device.queue(Priority::high);
  steps.run(queue, {.name = "upload", .bytes = bytes()},
            [&] { queue.copy(Copy::matrix(callers_, staged)); });
  return staged;
}

void Operand::send_back(Device& device, StepLog& steps) const {
  if (!copy_) return;
  Queue& queue = device.queue(Priority::high);
  steps.run(queue, {.name = "download", .bytes = bytes()},
            [&, staged = copy_->view()] { queue.copy(Copy::matrix(staged, callers_)); });
}

}  // namespace yoke::device
