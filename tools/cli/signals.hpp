#pragma once

namespace yoke::cli {

/// From now on SIGINT and SIGTERM are only recorded, so that the work can stop and keep its
/// results. After one, a read or write that blocks fails with EINTR. One that comes a second or
/// more after the first ends the process at once.
void catch_stop_signals();

/// The signal that has arrived, or 0.
int stop_signal();

}  // namespace yoke::cli
