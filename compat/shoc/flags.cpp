#include "flags.hpp"

#include <fmt/format.h>

#include <charconv>

#include "core/text.hpp"
#include "yoke/error.hpp"

namespace yoke::cli {
namespace {

int whole_number(std::string_view flag, std::string_view text, int least, int most) {
  int value = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), value);
  if (failure == std::errc() && end == text.end() && value >= least && value <= most) return value;
  throw InputError(fmt::format("-{} is {}; it must be a whole number from {} to {}", flag,
                               quote(text), least, most));
}

std::vector<int> device_list(std::string_view text) {
  std::vector<int> devices;
  for (std::size_t first = 0; first <= text.size();) {
    const std::size_t end = std::min(text.find(',', first), text.size());
    devices.push_back(whole_number("d", text.substr(first, end - first), 0, 999));
    first = end + 1;
  }
  if (devices.size() > 1000) throw InputError("-d lists more than 1000 devices");
  return devices;
}

/// False for a flag that takes no value.
template <class TakeValue>
bool set_value(DriverFlags& flags, std::string_view name, TakeValue value) {
  if (name == "s") {
    flags.size_class = whole_number(name, value(), 1, 4);
  } else if (name == "p") {
    flags.platform = whole_number(name, value(), 0, 999);
  } else if (name == "d") {
    flags.devices = device_list(value());
  } else if (name == "n") {
    flags.nodes = whole_number(name, value(), 1, 1'000'000);
  } else if (name == "hostfile") {
    flags.hostfile = value();
  } else if (name == "benchmark") {
    flags.benchmark = value();
  } else if (name == "bindir") {
    value();  // the benchmarks are all in this program
  } else {
    return false;
  }
  return true;
}

}  // namespace

DriverFlags DriverFlags::parse(std::span<char*> arguments) {
  DriverFlags flags;
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const std::string_view word = arguments[k];
    const std::string_view flag =
        word.starts_with('-') ? word.substr(word.starts_with("--") ? 2 : 1) : "";
    const std::string_view name = flag.substr(0, flag.find('='));
    const auto value = [&]() -> std::string_view {
      if (name != flag) return flag.substr(name.size() + 1);
      if (++k < arguments.size()) return arguments[k];
      throw InputError(fmt::format("-{} needs a value", name));
    };

    if (flag == "cuda" || flag == "opencl") {
      if (!flags.backend.empty() && flags.backend != flag) {
        throw InputError("give one of -cuda and -opencl, not both");
      }
      flags.backend = flag;
    } else if (flag == "read-only") {
      flags.reads_only = true;
    } else if (flag == "launched") {
      flags.was_launched = true;
    } else if (flag == "h" || flag == "help") {
      flags.wants_help = true;
    } else if (flag == "version") {
      flags.wants_version = true;
    } else if (!set_value(flags, name, value)) {
      throw InputError(fmt::format("{} is not an option; see shocdriver -h", quote(word)));
    }
  }
  if (flags.backend.empty() && !flags.wants_help && !flags.wants_version) {
    throw InputError("give one of -cuda and -opencl; see shocdriver -h");
  }
  return flags;
}

}  // namespace yoke::cli
