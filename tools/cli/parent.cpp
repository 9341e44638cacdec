#include "cli/parent.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "cli/signals.hpp"
#include "core/stopwatch.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {

Parent* Parent::find() {
  const char* const value = std::getenv(variable);
  if (value == nullptr) return nullptr;
  // Set the death signal before checking the parent, so that an earlier death is noticed too.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const std::string id = fmt::format("{} ", getppid());
  if (!std::string_view(value).starts_with(id)) {
    throw InputError(
        fmt::format("{} is set, but not by this process's parent; unset it", variable));
  }
  static Parent parent(value + id.size());
  return &parent;
}

void Parent::send(std::string_view line) {
  const std::string whole = fmt::format("{}\n", line);
  const std::scoped_lock lock(mutex_);
  for (std::string_view rest = whole; !rest.empty();) {
    const ssize_t count = write(descriptor, rest.data(), rest.size());
    if (count < 0 && errno != EINTR)
      throw ResourceError("the parent process has stopped listening");
    if (count > 0) rest.remove_prefix(count);
  }
}

ProgressCallback Parent::heartbeat() {
  return [this, task = std::string(), fraction = 0.0,
          since_beat = Stopwatch()](const Progress& now) mutable {
    if ((now.task != task || now.fraction != fraction) && since_beat.seconds() > 0.2) {
      task = now.task;
      fraction = now.fraction;
      since_beat = {};
      send("");
    }
    return stop_signal() == 0;
  };
}

}  // namespace yoke::cli
