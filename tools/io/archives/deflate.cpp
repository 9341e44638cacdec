#include "io/archives/deflate.hpp"

#define ZLIB_CONST
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <new>

#include "io/little_endian.hpp"
#include "io/pipeline.hpp"

namespace yoke::io {
namespace {

using namespace std::string_view_literals;

// zlib's "window bits" also select the wrapping.
constexpr int bare_window = -MAX_WBITS;
constexpr int gzip_window = MAX_WBITS + 16;

/// At best, two bits of a deflate stream stand for 258 bytes.
constexpr double greatest_ratio = 1032;

/// zlib counts in 32 bits, and the caller is polled between blocks.
constexpr std::size_t block_bytes = 1 << 20;

void connect(z_stream& stream, std::string_view in, std::span<char> out) {
  stream.next_in = reinterpret_cast<const Bytef*>(in.data());
  stream.avail_in = static_cast<uInt>(in.size());
  stream.next_out = reinterpret_cast<Bytef*>(out.data());
  stream.avail_out = static_cast<uInt>(out.size());
}

class InflatedInput final : public Input {
 public:
  InflatedInput(Input& packed, int window, const Job& job)
      : Input({packed.remaining().bytes * greatest_ratio}),
        packed_(packed),
        job_(job),
        is_gzip_(window == gzip_window) {
    if (inflateInit2(&stream_, window) != Z_OK) throw std::bad_alloc();
  }
  ~InflatedInput() override { inflateEnd(&stream_); }

 private:
  std::size_t produce(std::span<char> buffer) override {
    job_.poll();
    std::size_t count = 0;
    while (count == 0 && !finished_) {
      count = inflate_some(buffer.first(std::min(buffer.size(), block_bytes)));
    }
    return count;
  }

  std::size_t inflate_some(std::span<char> buffer) {
    const std::string_view in = packed_.peek(1);
    connect(stream_, in, buffer);
    const int status = inflate(&stream_, Z_NO_FLUSH);
    packed_.skip(std::ssize(in) - stream_.avail_in);
    const std::size_t count = buffer.size() - stream_.avail_out;
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_STREAM_END) {
      finished_ = !is_gzip_ || !packed_.peek(gzip_magic.size()).starts_with(gzip_magic);
      inflateReset(&stream_);
    } else if (status != Z_OK) {
      job_.reject(fmt::format("its compressed data is {}, after {:.0f} bytes of contents",
                              status == Z_BUF_ERROR ? "cut short" : "damaged",
                              produced() + static_cast<double>(count)));
    }
    return count;
  }

  Input& packed_;
  const Job& job_;
  bool is_gzip_;
  z_stream stream_{};
  bool finished_ = false;
};

/// Deflates `block` independently, and ends on a byte boundary, so that blocks can be concatenated.
void deflate_piece(std::string_view block, std::string& out) {
  constexpr int level = 4;  // on matrices, thrice the speed of the default for about the same size
  constexpr int memory_level = 8;
  constexpr std::size_t flush_bytes = 64;
  out.resize(compressBound(block.size()) + flush_bytes);
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, bare_window, memory_level, Z_DEFAULT_STRATEGY) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  connect(stream, block, out);
  deflate(&stream, Z_SYNC_FLUSH);
  deflateEnd(&stream);
  out.resize(out.size() - stream.avail_out);
}

}  // namespace

std::unique_ptr<Input> open_gzip(Input& packed, const Job& job) {
  return std::make_unique<InflatedInput>(packed, gzip_window, job);
}

std::unique_ptr<Input> open_deflated(Input& packed, const Job& job) {
  return std::make_unique<InflatedInput>(packed, bare_window, job);
}

void append_deflated(std::string& out, std::string_view bytes, const Job& job) {
  constexpr std::string_view empty_final_block = "\x03\x00"sv;
  job.require_memory(static_cast<double>(bytes.size()), "compressing it");
  append_in_parallel(job, out, std::ssize(bytes), block_bytes, [&](Range part, std::string& piece) {
    deflate_piece(bytes.substr(part.begin, part.size()), piece);
  });
  out += empty_final_block;
}

std::string gzip(std::string_view bytes, const Job& job) {
  // The method is deflate; there are no flags and no date; the system is Unix.
  std::string out = std::string(gzip_magic) += "\x08\0\0\0\0\0\0\x03"sv;
  append_deflated(out, bytes, job);
  append_little_endian(out, 4, checksum(bytes));
  append_little_endian(out, 4, bytes.size());
  return out;
}

std::uint32_t checksum(std::string_view bytes, std::uint32_t before) {
  if (bytes.empty()) return before;
  return static_cast<std::uint32_t>(
      crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace yoke::io
