#include "cli/blas_threads.hpp"

#include <dlfcn.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "core/blas.hpp"

namespace yoke::cli {
namespace {

bool is_limited(decltype(RLIMIT_AS) resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

}  // namespace

void end_blas_threads(char** argv) {
  constexpr const char* variable = "OPENBLAS_NUM_THREADS";
  const char* const threads = std::getenv(variable);
  if (threads != nullptr && std::string_view(threads) == "1") return;
  if (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA)) {
    std::error_code unknown;
    setenv(variable, "1", 1);
    execv(std::filesystem::read_symlink("/proc/self/exe", unknown).c_str(), argv);
  } else if (void* const shutdown = dlsym(RTLD_DEFAULT, "blas_thread_shutdown_")) {
    blas::set_thread_count(1);  // A later change of the count would start them again.
    reinterpret_cast<int (*)()>(shutdown)();
  }
}

}  // namespace yoke::cli
