#pragma once

// Declares add_FOLDER for each folder that CMakeLists.txt lists.

#include "suite/catalog.hpp"

namespace yoke::suite {

#define YOKE_FOLDER(folder) void add_##folder(Catalog& catalog);
#include "suite/folders.inc"
#undef YOKE_FOLDER

}  // namespace yoke::suite
