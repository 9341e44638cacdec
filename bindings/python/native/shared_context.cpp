#include "shared_context.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "module.hpp"

namespace yoke::python {

SharedContext::SharedContext(std::string device, int threads, std::size_t memory_limit)
    : context_({.device = std::move(device),
                .threads = threads,
                .memory_limit = memory_limit,
                .progress = [this](const Progress&) { return may_go_on(); }}) {}

bool SharedContext::may_go_on() {
  if (Clock::now() < next_poll_) return true;
  const nb::gil_scoped_acquire gil;
  if (PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0) return false;
  next_poll_ = Clock::now() + poll_interval;
  return true;
}

void SharedContext::discard(std::shared_ptr<void> solver) {
  if (callers_ > 0) discarded_.push_back(std::move(solver));
}

void bind_context(nb::module_& module) {
  nb::class_<SharedContext>(module, "Context")
      .def(nb::init<std::string, int, std::size_t>())
      .def("last_device",
           [](SharedContext& shared) {
             const DeviceChoice choice = shared.call(0, std::mem_fn(&Context::last_device));
             return std::tuple(choice.id, choice.name, choice.reason);
           })
      .def("ledger",
           [](SharedContext& shared) {
             std::vector<std::tuple<std::string, std::string, std::int64_t, double, double, double>>
                 rows;
             for (const Step& step : shared.call(0, std::mem_fn(&Context::ledger))) {
               rows.emplace_back(step.name, step.device, step.calls, step.seconds, step.flops,
                                 step.bytes);
             }
             return rows;
           })
      .def("clear_ledger",
           [](SharedContext& shared) { shared.call(0, std::mem_fn(&Context::clear_ledger)); })
      .def("release_memory",
           [](SharedContext& shared) { shared.call(0, std::mem_fn(&Context::release_memory)); });

  module.def(
      "devices",
      [] {
        std::vector<
            std::tuple<std::string, std::string, std::string, int, std::int64_t, std::string>>
            rows;
        for (const DeviceDescription& found : devices()) {
          rows.emplace_back(found.id, found.name, found.architecture, found.units,
                            static_cast<std::int64_t>(found.memory_bytes), found.problem);
        }
        return rows;
      },
      nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace yoke::python
