#pragma once

#include "suite/harness.hpp"
#include "suite/md5/digest.hpp"
#include "suite/md5/keys.hpp"

namespace yoke::suite::md5 {

/// Tries every key. `found` gets the number of the one that has the digest, or else -1.
Route search(Harness& harness, Keys keys, const Digest& digest, const Data<Index>& found);

}  // namespace yoke::suite::md5
