#pragma once

#include <memory>
#include <string>

#include "bsde/sampling/job.hpp"
#include "device/device.hpp"

namespace yoke::bsde {

struct Equation;

/// An equation's kernel on one device.
class Program {
 public:
  virtual ~Program() = default;
  virtual void launch(device::Queue& queue, const Job& job) = 0;

  /// Rethrows an exception from the caller's driver, once the queue has finished.
  virtual void rethrow() {}
};

inline bool steps_through_dates(Job::Kind kind) {
  return kind >= Job::Kind::value;
}

/// The program for jobs of that kind; those that step through dates share one. On a GPU it is
/// compiled now, unless the device has seen the same formulas before.
std::shared_ptr<Program> make_program(device::Device& device, const Equation& equation,
                                      Job::Kind kind);

/// What the module `bsde-<back end>` provides.
class CompilerModule {
 public:
  static constexpr const char* entry = "yoke_bsde_v2";

  virtual ~CompilerModule() = default;

  /// Machine code for an architecture such as "sm_90". This needs no GPU.
  virtual std::string compile(const std::string& source, const std::string& architecture) = 0;

  /// The kernel `run` of that code, which takes `lanes` threads for each chunk of a job.
  virtual std::shared_ptr<Program> load(device::Device& device, const std::string& code,
                                        int lanes) = 0;
};

}  // namespace yoke::bsde
