#include "io/formats/sound.hpp"

#include <fmt/format.h>
#include <sndfile.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <numeric>

#include "core/numbers.hpp"
#include "core/text.hpp"

namespace yoke::io {
namespace {

/// Bytes in memory, as libsndfile reads them.
struct SoundBytes {
  std::string bytes;
  sf_count_t at = 0;

  static SoundBytes& of(void* self) { return *static_cast<SoundBytes*>(self); }
  static sf_count_t size(void* self) { return std::ssize(of(self).bytes); }
  static sf_count_t tell(void* self) { return of(self).at; }

  static sf_count_t seek(sf_count_t offset, int whence, void* self) {
    const sf_count_t origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? tell(self) : size(self);
    return of(self).at = origin + std::clamp(offset, -origin, size(self) - origin);
  }

  static sf_count_t read(void* buffer, sf_count_t count, void* self) {
    SoundBytes& sound = of(self);
    const std::size_t copied = sound.bytes.copy(static_cast<char*>(buffer), count, sound.at);
    sound.at += static_cast<sf_count_t>(copied);
    return static_cast<sf_count_t>(copied);
  }
};

/// libsndfile reads whatever is left of a file that was cut. A program that writes to a pipe cannot
/// know the size, and claims 2 GiB or more.
void require_whole_sound(SNDFILE* sound, Index file_bytes, const Job& job) {
  SF_CHUNK_INFO data{.id = "data", .id_size = 4};
  const SF_CHUNK_ITERATOR* const chunk = sf_get_chunk_iterator(sound, &data);
  if (chunk == nullptr || sf_get_chunk_size(chunk, &data) != SF_ERR_NO_ERROR) return;
  constexpr Index min_header_bytes = 44;
  if (data.datalen >= 0x7fff0000 || min_header_bytes + data.datalen <= file_bytes) return;
  job.reject(fmt::format("it is cut short: its header claims {} bytes of sound", data.datalen));
}

std::vector<Index> chosen_channels(std::span<const std::string> given, Index count,
                                   const Job& job) {
  std::vector<Index> channels(given.empty() ? count : 0);
  std::iota(channels.begin(), channels.end(), 0);
  for (const std::string& name : given) {
    const Index channel = channels.emplace_back(parse_integer(name).value_or(-1));
    if (channel >= 0 && channel < count) continue;
    job.reject(fmt::format("there is no channel {}: they are 0 to {}", quote(name), count - 1));
  }
  return channels;
}

}  // namespace

bool is_sound(std::string_view opening) {
  return opening.size() >= 12 && opening.substr(8, 4) == "WAVE" &&
         (opening.starts_with("RIFF") || opening.starts_with("RIFX") ||
          opening.starts_with("RF64"));
}

SignalFile read_sound(Input& bytes, std::span<const std::string> channels, const Job& job) {
  SoundBytes file{bytes.read_all(job)};
  SF_VIRTUAL_IO access{SoundBytes::size, SoundBytes::seek, SoundBytes::read, nullptr,
                       SoundBytes::tell};
  SF_INFO info{};
  const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> sound(
      sf_open_virtual(&access, SFM_READ, &info, &file), sf_close);
  if (!sound) job.reject(fmt::format("its WAV cannot be read: {}", sf_strerror(nullptr)));
  require_whole_sound(sound.get(), std::ssize(file.bytes), job);
  if (info.frames == 0) job.reject("it has no samples");

  const std::vector<Index> chosen = chosen_channels(channels, info.channels, job);
  job.require_memory(real_product(info.frames, chosen.size(), sizeof(double)), "its samples");
  Signal signal{.shape = {info.frames}};
  if (chosen.size() > 1) signal.shape.push_back(std::ssize(chosen));
  signal.values.reserve(info.frames * chosen.size());
  constexpr Index block_frames = 1024;
  std::vector<double> block(block_frames * info.channels);
  for (Index left = info.frames; left > 0; left -= block_frames) {
    const Index frames = std::min(left, block_frames);
    if (sf_readf_double(sound.get(), block.data(), frames) != frames) {
      job.reject("its sound is damaged or cut short");
    }
    for (Index k = 0; k < frames; ++k) {
      for (const Index channel : chosen)
        signal.values.push_back(block[k * info.channels + channel]);
    }
    job.poll();
  }
  return {.signal = std::move(signal), .sample_rate = info.samplerate};
}

}  // namespace yoke::io
