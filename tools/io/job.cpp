#include "io/job.hpp"

#include <fmt/format.h>

#include "core/host_limits.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "yoke/error.hpp"

namespace yoke::io {

Job::Job(std::string name, std::string_view task, const ReadOptions& options)
    : name_(std::move(name)),
      task_(task),
      options_(options),
      threads_(options.threads > 0 ? options.threads : default_thread_count()) {}

void Job::enter(std::string_view member) {
  constexpr std::size_t max_path_bytes = 200;
  name_ += fmt::format(" ({})", printable(member.substr(0, max_path_bytes)));
}

void Job::require_memory(double bytes, std::string_view purpose) const {
  const auto require_within = [&](double budget, std::string_view kind) {
    if (bytes <= budget) return;
    throw MemoryError(fmt::format("{}: {} would take {} of memory, and {} is {}", name_, purpose,
                                  format_bytes(bytes), format_bytes(budget), kind));
  };
  if (options_.memory_limit > 0) {
    require_within(static_cast<double>(options_.memory_limit), "the limit");
  }
  // Skip the query for small requests: it takes longer than reading a small matrix.
  if (bytes <= 16 * mebibyte) return;
  const HostLimits host;
  require_within(host.available_bytes(), "available");
  if (const auto left = host.address_space_left()) require_within(*left, "left under ulimit -v");
}

void Job::report(double fraction) const {
  fraction_ = fraction;
  poll();
}

void Job::poll() const {
  if (!options_.progress || std::this_thread::get_id() != caller_) return;
  if (!options_.progress({task_, fraction_})) throw Cancelled();
}

void Job::reject(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", name_, cause));
}

void Job::reject(Index line, std::string_view cause) const {
  throw InputError(fmt::format("{}, line {}: {}", name_, line, cause));
}

void Job::warn(std::string_view message) {
  warnings_.push_back(fmt::format("{}: {}", name_, message));
}

}  // namespace yoke::io
