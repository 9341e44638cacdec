#include "support/program.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>
#include <thread>

#include "core/stopwatch.hpp"

namespace yoke::test {

Program::Program(const std::string& command, const std::filesystem::path& folder) {
  const auto programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  std::string script = fmt::format(
      "exec <'/dev/null' >'{}' 2>'{}'; cd '{}'; PATH='{}':$PATH\n"
      "unset YOKE_DEVICE YOKE_INJECT_FAULT YOKE_OPENCL_LOAD YOKE_OPENCL_SAVE NO_COLOR\n{}",
      streams_.write("out", "").string(), streams_.write("err", "").string(), folder.string(),
      programs.string(), command);
  std::string shell = "sh";
  std::string flag = "-c";
  const std::array<char*, 4> arguments{shell.data(), flag.data(), script.data(), nullptr};
  if (posix_spawnp(&process_, "sh", nullptr, nullptr, arguments.data(), environ) != 0) {
    throw std::runtime_error("cannot start a shell");
  }
}

Program::~Program() {
  if (process_ == 0) return;
  signal(SIGKILL);
  waitpid(process_, nullptr, 0);
}

bool Program::prints(std::string_view text) const {
  for (const Stopwatch clock; clock.seconds() < 60;) {
    const std::string both =
        read_bytes(streams_.path() / "out") + read_bytes(streams_.path() / "err");
    if (both.find(text) != std::string::npos) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

void Program::signal(int number) const {
  kill(process_, number);
}

Finished Program::wait() {
  int status = 0;
  waitpid(process_, &status, 0);
  process_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          read_bytes(streams_.path() / "out"), read_bytes(streams_.path() / "err")};
}

}  // namespace yoke::test
