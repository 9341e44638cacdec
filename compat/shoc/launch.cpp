#include "launch.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "comm/launcher.hpp"
#include "core/text.hpp"

namespace yoke::cli {
namespace {

[[noreturn]] void become_mpirun(const DriverFlags& flags, std::span<char*> arguments) {
  std::vector<std::string> words{"mpirun", "-np", std::to_string(flags.ranks())};
  if (flags.hostfile) words.insert(words.end(), {"-hostfile", *flags.hostfile});
  words.insert(words.end(), {std::filesystem::read_symlink("/proc/self/exe"), "-launched"});
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });

  // Each rank takes the cores near its device, which Open MPI's default binding would forbid.
  setenv("OMPI_MCA_hwloc_base_binding_policy", "none", 0);
  execvp(pointers.front(), pointers.data());
  throw ResourceError(fmt::format("{} ranks need mpirun, which cannot be started from the PATH: {}",
                                  flags.ranks(), std::generic_category().message(errno)));
}

}  // namespace

void launch_if_needed(const DriverFlags& flags, std::span<char*> arguments, int ranks) {
  const std::string launcher = comm::Launcher::detect().name;
  if (launcher.empty() && !flags.was_launched) {
    if (flags.hostfile && !std::ifstream(*flags.hostfile)) {
      throw InputError(fmt::format("the hostfile {} cannot be read", quote(*flags.hostfile)));
    }
    if (flags.ranks() > 1 || flags.hostfile) become_mpirun(flags, arguments);
  }
  // Without -n, a launcher may give any number of nodes.
  if (flags.nodes > 1 ? ranks == flags.ranks() : ranks % flags.ranks() == 0) return;
  if (launcher.empty()) {
    throw ResourceError("the mpirun on the PATH has not told this process its rank");
  }
  throw InputError(fmt::format("-n and -d ask for {} ranks, but {} has started {}", flags.ranks(),
                               launcher, ranks));
}

int place_on_node(const comm::Group& ranks) {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  const std::vector<std::string> hosts = ranks.all_gather(std::string(name.data()));
  return static_cast<int>(std::count(hosts.begin(), hosts.begin() + ranks.rank(), name.data()));
}

}  // namespace yoke::cli
