#pragma once

#include "io/formats/signal.hpp"

namespace yoke::io {

/// Whether a file that starts so is WAV.
bool is_sound(std::string_view opening);

/// A row for each moment, and a column for each channel if there are several. Full scale is 1.
/// `channels` are numbers from 0; with none, all are read.
SignalFile read_sound(Input& bytes, std::span<const std::string> channels, const Job& job);

}  // namespace yoke::io
