#include "command.hpp"
#include "machine.hpp"

namespace yoke::cli {
namespace {

class DevicesCommand final : public Command {
 public:
  [[nodiscard]] Description describe() const override {
    return {"devices", "List the CPUs, GPUs and OpenCL devices, and why any cannot be used",
            "yoke devices --json"};
  }

  void run(Invocation& invocation) override {
    invocation.take_all_devices();
    invocation.result() = show_machine(invocation);
    show_opencl(invocation, invocation.result());
    show_mpi(invocation, invocation.result());
    // The `device` of the JSON is the one that heavy work would get.
    invocation.context().place({.flops = 1e15, .runs_on_opencl = true});
  }
};

}  // namespace

std::unique_ptr<Command> make_devices_command() {
  return std::make_unique<DevicesCommand>();
}

}  // namespace yoke::cli
