#include "session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <limits>

#include "core/units.hpp"
#include "device/backend.hpp"
#include "device/placement.hpp"
#include "yoke/cholesky.hpp"
#include "yoke/error.hpp"

namespace yoke::cholmod {
namespace {

std::string variable(const char* name) {
  const char* const value = getenv(name);
  return value == nullptr ? "" : value;
}

/// YOKE_DEVICE may say which GPU.
std::string device_name(GpuWish wish) {
  if (wish != GpuWish::yes) return wish == GpuWish::no ? "cpu" : "";
  const std::string named = variable("YOKE_DEVICE");
  return named.starts_with("cuda") ? named : "cuda";
}

double bytes_in_variable() {
  const std::string text = variable("CHOLMOD_GPU_MEM_BYTES");
  try {
    return text.empty() || text == "0" ? 0 : static_cast<double>(parse_size(text));
  } catch (const InputError& error) {
    reject(fmt::format("CHOLMOD_GPU_MEM_BYTES: {}", error.what()));
  }
}

double fraction_in_variable() {
  const std::string text = variable("CHOLMOD_GPU_MEM_FRACTION");
  double fraction = 0;
  const char* const last = text.data() + text.size();
  if (std::from_chars(text.data(), last, fraction).ptr != last ||
      !(fraction >= 0 && fraction <= 1)) {
    reject(fmt::format("CHOLMOD_GPU_MEM_FRACTION is '{}'; it must be from 0 to 1", text));
  }
  return fraction;
}

/// 0 if there is no such GPU.
double gpu_memory_bytes() {
  const int index = device::Request::parse(device_name(GpuWish::yes)).index.value_or(0);
  const std::vector<device::DeviceInfo> gpus = device::cuda_backend().inventory().devices;
  return index < std::ssize(gpus) ? gpus[index].memory_bytes : 0;
}

/// Analyzing any matrix there starts the driver and loads the kernels, for the whole process.
std::string try_gpu(const std::string& name) {
  const std::array<int, 2> indices{0, 1};
  try {
    Context context({.device = name, .threads = 1});
    const Cholesky<double> solver(context, {1, 1, indices.data(), indices.data()},
                                  {.ordering = Ordering::natural});
    return "";
  } catch (const DeviceError& error) {
    return error.what();
  }
}

}  // namespace

void set_defaults(const Call& call) {
  cholmod_common& common = call.common;
  common.useGPU = -1;
  common.diagonal_only = strtol(variable("YOKE_CHOLMOD_DIAGONAL_ONLY").c_str(), nullptr, 10) != 0;
  common.maxGpuMemBytes = 0;
  common.maxGpuMemFraction = 0;
  common.supernodal = CHOLMOD_AUTO;
  common.supernodal_switch = 40;
  common.final_asis = common.final_super = common.final_pack = common.final_monotonic = 1;
  common.final_ll = common.quick_return_if_not_posdef = 0;
  common.dbound = 0;
  common.nmethods = 0;
  constexpr std::array<int, CHOLMOD_MAXMETHODS + 1> orderings{
      CHOLMOD_GIVEN,  CHOLMOD_AMD,    CHOLMOD_METIS,  CHOLMOD_NESDIS, CHOLMOD_NATURAL,
      CHOLMOD_NESDIS, CHOLMOD_NESDIS, CHOLMOD_NESDIS, CHOLMOD_COLAMD, CHOLMOD_AMD};
  for (std::size_t k = 0; k < orderings.size(); ++k) common.method[k] = {orderings[k], -1, -1};
  common.postorder = common.prefer_upper = 1;
  common.prefer_binary = 0;
  common.print = 3;
}

void finish(const Call& call) {
  delete static_cast<Session*>(std::exchange(call.common.yoke_state, nullptr));
}

GpuWish gpu_wish(const cholmod_common& common) {
  if (common.useGPU >= 0) return common.useGPU == 0 ? GpuWish::no : GpuWish::yes;
  const std::string text = variable("CHOLMOD_USE_GPU");
  if (text.empty()) return GpuWish::unstated;
  return strtol(text.c_str(), nullptr, 10) == 0 ? GpuWish::no : GpuWish::yes;
}

std::size_t gpu_memory_limit(const cholmod_common& common) {
  double least = std::numeric_limits<double>::infinity();
  for (const double bytes : {static_cast<double>(common.maxGpuMemBytes), bytes_in_variable()}) {
    if (bytes > 0) least = std::min(least, bytes);
  }
  for (const double fraction : {common.maxGpuMemFraction, fraction_in_variable()}) {
    const double bytes = fraction > 0 ? fraction * gpu_memory_bytes() : 0;
    if (bytes > 0) least = std::min(least, std::ceil(bytes));
  }
  return least < 0x1p63 ? static_cast<std::size_t>(least) : 0;
}

Session& Session::of(const Call& call) {
  if (call.common.yoke_state == nullptr) call.common.yoke_state = new Session;
  return *static_cast<Session*>(call.common.yoke_state);
}

std::shared_ptr<SharedContext> Session::context(GpuWish wish, std::size_t memory_limit) {
  std::shared_ptr<SharedContext>& known = contexts_[{wish, memory_limit}];
  if (!known) {
    known = std::make_shared<SharedContext>(
        ContextOptions{.device = device_name(wish), .memory_limit = memory_limit});
  }
  return known;
}

void Session::start_gpu() {
  if (gpu_start_.valid()) return;
  gpu_start_ = std::async(std::launch::async, try_gpu, device_name(GpuWish::yes));
}

std::string Session::gpu_problem() {
  start_gpu();
  const bool has_answered =
      gpu_start_.wait_for(std::chrono::milliseconds(10)) == std::future_status::ready;
  return has_answered ? gpu_start_.get() : "";
}

void Session::await_gpu() const {
  if (gpu_start_.valid()) gpu_start_.wait();
}

}  // namespace yoke::cholmod
