#pragma once

#include "suite/md5/digest.hpp"
#include "suite/md5/keys.hpp"

namespace yoke::suite::md5 {

/// The number of the key that has this digest, or -1. It tries them all.
Index search_on_cpu(Keys keys, const Digest& digest, int threads);

}  // namespace yoke::suite::md5
