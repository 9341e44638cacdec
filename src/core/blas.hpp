#pragma once

#include <string>

namespace yoke::blas {

struct Identity {
  std::string name;        ///< the library and its version
  std::string kernel_set;  ///< the CPU generation that it chose its kernels for; empty if unknown
};

/// The BLAS that this process has loaded, which need not be the one it was linked with.
Identity identify();

/// While any of these exists the BLAS uses one thread a call, since our own tasks fill the cores.
/// The thread count belongs to the whole process: the last guard to go restores it.
class SingleThreaded {
 public:
  SingleThreaded();
  ~SingleThreaded();
  SingleThreaded(const SingleThreaded&) = delete;
  SingleThreaded& operator=(const SingleThreaded&) = delete;
};

/// The BLAS's own thread count, or 0 if it has none.
int thread_count();
void set_thread_count(int count);

}  // namespace yoke::blas
