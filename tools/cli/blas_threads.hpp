#pragma once

namespace yoke::cli {

/// OpenBLAS starts threads when it is loaded, and yoke has no use for them. They spin for about
/// 0.1 s, so this ends them. Under a limit on the address space they try for ever to map their
/// buffers and cannot be ended, so there this starts the program again without them.
void end_blas_threads(char** argv);

}  // namespace yoke::cli
