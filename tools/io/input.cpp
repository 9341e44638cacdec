#include "io/input.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <limits>
#include <system_error>
#include <utility>

#include "core/pages.hpp"
#include "yoke/error.hpp"

namespace yoke::io {
namespace {

constexpr std::size_t buffer_bytes = 1 << 16;

[[noreturn]] void reject_with_errno(const Job& job) {
  if (errno == EINTR) throw Cancelled();
  job.reject("cannot be read: " + std::generic_category().message(errno));
}

}  // namespace

std::size_t Input::fill(std::span<char> buffer) {
  std::size_t filled = 0;
  while (filled < buffer.size() && !ended_) {
    const std::size_t count = produce(buffer.subspan(filled));
    ended_ = count == 0;
    filled += count;
    produced_ += static_cast<double>(count);
  }
  unproduced_.bytes = std::max(0.0, unproduced_.bytes - static_cast<double>(filled));
  if (ended_) unproduced_ = {0, true};
  return filled;
}

std::string_view Input::peek(std::size_t count) {
  if (buffered().size() < count && !ended_) {
    buffer_.erase(0, std::exchange(taken_, 0));
    const std::size_t kept = buffer_.size();
    buffer_.resize(std::max(count, buffer_bytes));
    buffer_.resize(kept + fill(std::span(buffer_).subspan(kept)));
  }
  return buffered();
}

std::size_t Input::read(std::span<char> buffer) {
  const std::size_t copied = buffered().copy(buffer.data(), buffer.size());
  taken_ += copied;
  return copied + fill(buffer.subspan(copied));
}

bool Input::skip(Index count) {
  while (count > 0 && !peek(1).empty()) {
    const Index step = std::min(count, std::ssize(buffered()));
    taken_ += step;
    count -= step;
  }
  return count == 0;
}

void Input::drain() {
  skip(std::numeric_limits<Index>::max());
}

std::string Input::read_all(const Job& job, double max_bytes) {
  const Extent extent = remaining();
  std::string bytes;
  while (!peek(1).empty()) {
    const auto size = static_cast<double>(bytes.size() + buffered().size());
    const double known = std::max(size, extent.exact ? extent.bytes : 0);
    if (known > max_bytes) {
      job.reject(fmt::format("it is larger than the limit of {:.0f} bytes", max_bytes));
    }
    if (size > static_cast<double>(bytes.capacity())) {
      const double room = std::min(std::max(known, std::min(2 * size, extent.bytes)), max_bytes);
      job.require_memory(room, "its contents");
      bytes.reserve(static_cast<std::size_t>(room));
      advise_huge_pages(bytes.data(), static_cast<Index>(room));
    }
    bytes += buffered();
    taken_ = buffer_.size();
  }
  return bytes;
}

Input::Extent Input::remaining() {
  // Looking ahead finds the end of a short pipe.
  const auto ahead = static_cast<double>(peek(buffer_bytes).size());
  return {ahead + unproduced_.bytes, unproduced_.exact};
}

FileInput::FileInput(const std::string& path, const Job& job)
    : job_(job), descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) reject_with_errno(job);
  struct stat status{};
  if (fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) {
    size_ = static_cast<double>(status.st_size);
  }
  set_extent(size_ > 0 ? Extent{size_, true} : Extent{std::numeric_limits<double>::infinity()});
}

FileInput::~FileInput() {
  close(descriptor_);
}

std::size_t FileInput::produce(std::span<char> buffer) {
  job_.report(size_ > 0 ? std::min(produced() / size_, 1.0) : 0);
  const ssize_t count = ::read(descriptor_, buffer.data(), buffer.size());
  if (count < 0) reject_with_errno(job_);
  return count;
}

std::size_t MemoryInput::produce(std::span<char> buffer) {
  const std::size_t count = bytes_.copy(buffer.data(), buffer.size());
  bytes_.remove_prefix(count);
  return count;
}

}  // namespace yoke::io
