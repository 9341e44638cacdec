#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "core/arithmetic.hpp"
#include "io/job.hpp"

namespace yoke::io {

/// How much of a file tells its format.
inline constexpr std::size_t opening_bytes = 4096;

/// Bytes that are read once, in order, so that pipes and compressed data work like files.
class Input {
 public:
  /// An upper bound on the input's size, against which a header's counts are checked.
  struct Extent {
    double bytes = 0;
    bool exact = false;
  };

  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  virtual ~Input() = default;

  /// The next `count` bytes or more, without consuming them; fewer only at the end. The view lasts
  /// until the next call, unless that only skips part of it.
  std::string_view peek(std::size_t count);

  /// Reads bytes to fill `buffer`, and returns how many: fewer only at the end.
  std::size_t read(std::span<char> buffer);

  /// Drops `count` bytes, and returns whether there were so many.
  bool skip(Index count);

  /// Reads to the end, where compressed data has its checksum.
  void drain();

  /// All that is left. Throws InputError if that is more than `max_bytes`, and MemoryError if it
  /// does not fit.
  std::string read_all(const Job& job, double max_bytes = std::numeric_limits<double>::infinity());

  Extent remaining();

  /// The bytes that have been taken from the source, with those that were only peeked at.
  [[nodiscard]] double produced() const { return produced_; }

 protected:
  Input() = default;
  explicit Input(Extent whole) : unproduced_(whole) {}
  void set_extent(Extent whole) { unproduced_ = whole; }

 private:
  /// Fills some of `buffer`, which is not empty, and returns how much: 0 only at the end.
  virtual std::size_t produce(std::span<char> buffer) = 0;

  std::size_t fill(std::span<char> buffer);
  [[nodiscard]] std::string_view buffered() const {
    return std::string_view(buffer_).substr(taken_);
  }

  std::string buffer_;
  std::size_t taken_ = 0;
  double produced_ = 0;
  Extent unproduced_;
  bool ended_ = false;
};

/// A file or a pipe. It reports its position as the job's progress. It throws InputError, and
/// Cancelled if a signal interrupts it.
class FileInput final : public Input {
 public:
  FileInput(const std::string& path, const Job& job);
  ~FileInput() override;

 private:
  std::size_t produce(std::span<char> buffer) override;

  const Job& job_;
  int descriptor_;
  double size_ = 0;  ///< 0 if unknown
};

/// Bytes that the caller keeps in memory.
class MemoryInput final : public Input {
 public:
  explicit MemoryInput(std::string_view bytes)
      : Input({static_cast<double>(bytes.size()), true}), bytes_(bytes) {}

 private:
  std::size_t produce(std::span<char> buffer) override;

  std::string_view bytes_;
};

/// Bytes from a function that fills some of a buffer and returns how much: 0 only at the end.
class FunctionInput final : public Input {
 public:
  using Source = std::function<std::size_t(std::span<char>)>;

  FunctionInput(Extent whole, Source source) : Input(whole), source_(std::move(source)) {}

 private:
  std::size_t produce(std::span<char> buffer) override { return source_(buffer); }

  Source source_;
};

}  // namespace yoke::io
