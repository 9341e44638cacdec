#include "check/node/child.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "check/causes.hpp"
#include "comm/topology.hpp"
#include "core/host_limits.hpp"
#include "device/cpu_info.hpp"
#include "yoke/error.hpp"

namespace yoke::node_check {
namespace {

using device::DeviceInfo;

/// Keeps this process, and so its pinned memory, on the CPUs nearest a GPU.
class Placement {
 public:
  /// False if none of the process's CPUs is local to the GPU.
  [[nodiscard]] bool move_near(const DeviceInfo& gpu) const {
    const comm::CpuList near = topology_.near(gpu.pci_address);
    if (near.empty()) return true;
    // Each call gives the intersection of its lists or, if that is empty, its first list.
    const comm::CpuList ours = topology_.share_of(0, std::array{comm::Claim{allowed_, near}});
    const comm::CpuList its = topology_.share_of(0, std::array{comm::Claim{near, allowed_}});
    std::ignore = topology_.bind(ours);  // where that is forbidden, the kernel places it
    return ours == its;
  }

 private:
  comm::Topology topology_;
  comm::CpuList allowed_ = topology_.binding();
};

int allowed_cpus() {
  cpu_set_t mask{};
  const bool is_known = sched_getaffinity(0, sizeof mask, &mask) == 0;
  return is_known ? CPU_COUNT(&mask) : device::this_cpu().hardware_threads;
}

/// One device, with what was known of it before anything was started.
struct DeviceUnderTest {
  check::Hardware hardware;
  std::shared_ptr<telemetry::Sensors> sensors;
  DeviceInfo runs_as;  ///< the same, or the OpenCL device for the same card
  std::vector<check::Workload> workloads;
};

class Child {
 public:
  Child(const ChildOptions& orders, cli::Parent& parent, DeviceProvider& equipment)
      : orders_(orders), parent_(parent), equipment_(equipment) {}

  void run() {
    const std::vector<DeviceInfo> devices = find_devices();
    std::vector<DeviceUnderTest> subjects;
    subjects.reserve(devices.size());
    for (const DeviceInfo& device : devices) subjects.push_back(open_device(device, devices));
    if (orders_.stage == Stage::opencl && !turn_to_opencl(subjects.front())) return;
    for (const DeviceUnderTest& subject : subjects) {
      if (orders_.stage != Stage::links) introduce(subject);
      for (const check::Workload& workload : subject.workloads) {
        send("test", test_entry(subject.runs_as.id(), workload));
      }
    }
    for (DeviceUnderTest& subject : subjects) run(subject);
  }

 private:
  void send(const char* kind, const Json& value) { parent_.send(one_line({{kind, value}})); }

  [[nodiscard]] std::shared_ptr<ContextState> context_for(const std::string& id) const {
    return std::make_shared<ContextState>(ContextOptions{.device = id,
                                                         .threads = orders_.threads,
                                                         .memory_limit = orders_.memory_limit,
                                                         .progress = parent_.heartbeat()},
                                          equipment_.gpus());
  }

  std::vector<DeviceInfo> find_devices() {
    if (orders_.devices.front() == "cpu") return {context_for("cpu")->host().info()};
    inventory_ = equipment_.gpus().inventory();
    std::vector<DeviceInfo> found;
    for (const std::string& id : orders_.devices) {
      const auto gpu = std::ranges::find(inventory_.devices, id, &DeviceInfo::id);
      if (gpu == inventory_.devices.end())
        throw DeviceError(id + " has gone: " + inventory_.problem);
      found.push_back(*gpu);
    }
    return found;
  }

  DeviceUnderTest open_device(const DeviceInfo& device, std::span<const DeviceInfo> all) {
    const std::shared_ptr sensors = equipment_.sensors(device);
    check::Hardware hardware{.info = device,
                             .plate = sensors->nameplate(),
                             .idle = sensors->sample(),
                             .allowed_cpus = allowed_cpus(),
                             .cpu_quota = HostLimits().cpu_quota()};
    // Utilization is a mean over the last second, so it would include the previous stage.
    if (orders_.stage != Stage::own) hardware.idle.utilization.reset();
    return {hardware, sensors, device, equipment_.workloads(orders_, device, all)};
  }

  /// One driver enumerates the cards for CUDA and OpenCL, so the k-th with a given name is the same
  /// card.
  bool turn_to_opencl(DeviceUnderTest& subject) {
    const DeviceInfo& gpu = subject.hardware.info;
    auto place = std::ranges::count(std::span(inventory_.devices).first(gpu.index), gpu.name,
                                    &DeviceInfo::name);
    inventory_ = device::opencl_backend().inventory();
    for (const DeviceInfo& device : inventory_.devices) {
      if (device.name != gpu.name || place-- > 0) continue;
      subject.runs_as = device;
      subject.hardware.runs_opencl = true;
      return true;
    }
    send("note",
         "OpenCL was not tested: " +
             (inventory_.devices.empty() ? inventory_.problem : "it does not list this card"));
    return false;
  }

  void introduce(const DeviceUnderTest& subject) {
    Json entry = device_entry(subject.hardware, inventory_.version);
    if (orders_.stage == Stage::opencl) {
      entry.update({{"id", subject.runs_as.id()},
                    {"backend", subject.runs_as.backend},
                    {"same_as", subject.hardware.info.id()}});
      entry["software"]["runtime"] = subject.runs_as.platform;
      return send("device", entry);
    }
    entry.erase("notes");  // keep the survey's notes
    send("device", entry);
    for (const std::string& note : check::notes_on(subject.hardware)) send("note", note);
  }

  void run(DeviceUnderTest& subject) {
    check::Hardware& hardware = subject.hardware;
    const std::string id = subject.runs_as.id();
    if (!hardware.info.is_host()) hardware.is_far = !placement_.move_near(hardware.info);
    const std::shared_ptr<ContextState> context = context_for(id);
    device::Device& device = context->place({.runs_on_opencl = true});
    hardware.free_bytes = context->budget(device);
    if (orders_.stage != Stage::links) {
      send("device",
           {{"id", id}, {"available_bytes", static_cast<Index>(device.available_bytes())}});
    }
    check::CheckRunner runner({*context, device, orders_.settings, subject.sensors}, hardware);
    for (const check::Workload& workload : subject.workloads) {
      const check::TestResult test = runner.run(workload);
      send("test", test_entry(id, workload, test, hardware, runner.rates()));
    }
  }

  const ChildOptions& orders_;
  cli::Parent& parent_;
  DeviceProvider& equipment_;
  device::Inventory inventory_;
  Placement placement_;
};

}  // namespace

std::unique_ptr<telemetry::Sensors> DeviceProvider::sensors(const DeviceInfo& device) {
  return telemetry::sensors_for(device);
}

std::vector<check::Workload> DeviceProvider::workloads(const ChildOptions& orders,
                                                       const DeviceInfo& device,
                                                       std::span<const DeviceInfo> all) {
  if (orders.stage == Stage::links) return check::link_workloads(device, all);
  if (orders.stage == Stage::opencl) return check::suite_core(orders.settings);
  return check::own_workloads(device, orders.settings);
}

void serve(const ChildOptions& orders, cli::Parent& parent, DeviceProvider& equipment) {
  Child(orders, parent, equipment).run();
}

}  // namespace yoke::node_check
