#pragma once

// Precompiled programs, for devices that have no compiler of their own or a slow one: FPGAs.
// A program's files are named for its source, so a binary is never taken for another's.

#include <optional>
#include <string>

#include "device/program.hpp"

namespace yoke::opencl {

/// NAME-HASH.bin from the folder YOKE_OPENCL_LOAD, if that is set. Throws `DeviceError` if the file
/// is not there.
std::optional<std::string> precompiled(const device::Source& source);

/// Whether YOKE_OPENCL_SAVE names a folder.
bool saves_programs();

/// Writes NAME-HASH and the extension there. Throws `ResourceError`.
void save(const device::Source& source, std::string_view extension, std::string_view contents);

}  // namespace yoke::opencl
