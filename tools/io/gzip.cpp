#include "io/gzip.hpp"

#define ZLIB_CONST
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <new>

namespace yoke::io {
namespace {

class InflatedInput final : public Input {
 public:
  InflatedInput(Input& packed, const Job& job)
      : Input({packed.remaining().bytes * max_ratio}), packed_(packed), job_(job) {
    constexpr int gzip_window = MAX_WBITS + 16;
    if (inflateInit2(&stream_, gzip_window) != Z_OK) throw std::bad_alloc();
  }
  ~InflatedInput() override { inflateEnd(&stream_); }

 private:
  static constexpr double max_ratio = 1032;          // two bits can stand for 258 bytes
  static constexpr std::size_t max_block = 1 << 20;  // zlib counts in 32 bits

  std::size_t produce(std::span<char> buffer) override {
    std::size_t count = 0;
    while (count == 0 && !finished_) {
      count = inflate_some(buffer.first(std::min(buffer.size(), max_block)));
    }
    return count;
  }

  std::size_t inflate_some(std::span<char> buffer) {
    const std::string_view in = packed_.peek(1);
    stream_.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream_.avail_in = static_cast<uInt>(in.size());
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = static_cast<uInt>(buffer.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    packed_.skip(std::ssize(in) - stream_.avail_in);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_STREAM_END) {
      finished_ = !packed_.peek(gzip_magic.size()).starts_with(gzip_magic);
      inflateReset(&stream_);
    } else if (status != Z_OK) {
      job_.reject(
          fmt::format("its gzip data is {}", status == Z_BUF_ERROR ? "cut short" : "damaged"));
    }
    return buffer.size() - stream_.avail_out;
  }

  Input& packed_;
  const Job& job_;
  z_stream stream_{};
  bool finished_ = false;
};

}  // namespace

std::unique_ptr<Input> open_gzip(Input& packed, const Job& job) {
  return std::make_unique<InflatedInput>(packed, job);
}

}  // namespace yoke::io
