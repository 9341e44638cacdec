#include "io/text_file.hpp"

#include <fmt/format.h>
#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/text.hpp"
#include "io/unpack.hpp"

namespace yoke::io {
namespace {

/// Takes any byte-order mark off `bytes`, and returns the name of their encoding.
std::string take_encoding(Input& bytes, const Job& job) {
  const std::string_view opening = bytes.peek(opening_bytes).substr(0, opening_bytes);
  std::int32_t mark_bytes = 0;
  UErrorCode status = U_ZERO_ERROR;
  const char* const marked = ucnv_detectUnicodeSignature(
      opening.data(), static_cast<std::int32_t>(opening.size()), &mark_bytes, &status);
  bytes.skip(mark_bytes);
  if (marked != nullptr) return marked;
  return job.encoding().empty() ? "UTF-8" : job.encoding();
}

icu::LocalUConverterPointer open_converter(const std::string& encoding, const Job& job) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(ucnv_open(encoding.c_str(), &status));
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  if (status <= U_ZERO_ERROR) return converter;
  job.reject(
      fmt::format("--encoding is {}; it must be a name such as utf-8, windows-1252 or "
                  "shift_jis",
                  quote(encoding)));
}

/// Counts lines whose ends are all LF, all CRLF or all CR.
class LineCounter {
 public:
  template <class Text>
  void pass(const Text& text) {
    feeds_ += std::ranges::count(text, '\n');
    returns_ += std::ranges::count(text, '\r');
  }
  [[nodiscard]] Index line() const { return 1 + std::max(feeds_, returns_); }

 private:
  Index feeds_ = 0;
  Index returns_ = 0;
};

class DecodedInput final : public Input {
 public:
  /// UTF-8 keeps its size, and a byte of any other encoding becomes at most three.
  DecodedInput(Input& bytes, std::string encoding, const Job& job)
      : Input(encoding == "UTF-8" ? bytes.remaining() : Extent{3 * bytes.remaining().bytes}),
        bytes_(bytes),
        encoding_(std::move(encoding)),
        job_(job),
        from_(open_converter(encoding_, job)),
        to_(open_converter("UTF-8", job)) {}

 private:
  std::size_t produce(std::span<char> buffer) override {
    while (true) {
      const std::string_view source = bytes_.peek(1);
      const std::size_t count = convert(source, buffer.first(std::min(buffer.size(), max_block)));
      if (count > 0 || source.empty()) return count;
    }
  }

  std::size_t convert(std::string_view source, std::span<char> buffer) {
    const char* next = source.data();
    char* end = buffer.data();
    UErrorCode status = U_ZERO_ERROR;
    ucnv_convertEx(to_.getAlias(), from_.getAlias(), &end, end + buffer.size(), &next,
                   next + source.size(), pivot_.data(), &pivot_begin_, &pivot_end_,
                   pivot_.data() + pivot_.size(), /*reset=*/0, /*flush=*/source.empty() ? 1 : 0,
                   &status);
    bytes_.skip(next - source.data());

    const std::string_view text(buffer.data(), end);
    const std::size_t zero = text.find('\0');
    lines_.pass(text.substr(0, zero));
    if (zero != std::string_view::npos) {
      job_.reject(lines_.line(),
                  "a zero byte, so this is not text, unless it is UTF-16 without a "
                  "byte-order mark; then say --encoding utf-16le");
    }
    if (status <= U_ZERO_ERROR || status == U_BUFFER_OVERFLOW_ERROR) return text.size();
    lines_.pass(std::span(pivot_begin_, pivot_end_));
    job_.reject(lines_.line(), fmt::format("this is not valid {}; name the file's encoding, as in "
                                           "--encoding windows-1252",
                                           printable(encoding_)));
  }

  static constexpr std::size_t max_block = 1 << 20;  // ICU counts in 32 bits

  Input& bytes_;
  std::string encoding_;
  const Job& job_;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<UChar, 1024> pivot_{};  ///< ICU converts by way of UTF-16
  UChar* pivot_begin_ = pivot_.data();
  UChar* pivot_end_ = pivot_.data();
  LineCounter lines_;
};

std::string read_whole_text(const std::filesystem::path& file, std::size_t max_bytes,
                            const std::string& encoding, decltype(open_text) open) {
  const ReadOptions options{.threads = 1, .encoding = encoding};
  const Job job(file.string(), "read", options);
  const std::unique_ptr<Input> bytes = open_unpacked(job.name(), job);
  return open(*bytes, job)->read_all(job, static_cast<double>(max_bytes));
}

}  // namespace

std::unique_ptr<Input> open_text(Input& bytes, const Job& job) {
  return std::make_unique<DecodedInput>(bytes, take_encoding(bytes, job), job);
}

std::unique_ptr<Input> open_ascii_text(Input& bytes, const Job& job) {
  const std::string encoding = take_encoding(bytes, job);
  if (encoding != "UTF-8") return std::make_unique<DecodedInput>(bytes, encoding, job);
  return std::make_unique<FunctionInput>(
      bytes.remaining(), [&bytes](std::span<char> buffer) { return bytes.read(buffer); });
}

std::string read_text(const std::filesystem::path& file, std::size_t max_bytes,
                      const std::string& encoding) {
  return read_whole_text(file, max_bytes, encoding, open_text);
}

std::string read_ascii_text(const std::filesystem::path& file, std::size_t max_bytes,
                            const std::string& encoding) {
  return read_whole_text(file, max_bytes, encoding, open_ascii_text);
}

}  // namespace yoke::io
