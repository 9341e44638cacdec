#include "io/archives/tar.hpp"

#include <algorithm>
#include <charconv>

namespace yoke::io {
namespace {

constexpr Index record_bytes = 512;
constexpr std::string_view cut_short = "the archive is cut short";

/// The fields of a header record.
class Header {
 public:
  explicit Header(std::string_view record) : record_(record.substr(0, record_bytes)) {}

  [[nodiscard]] bool ends_archive() const {
    return record_.find_first_not_of('\0') == std::string_view::npos;
  }

  /// The checksum is the sum of the record's bytes, with the checksum field counted as blanks.
  [[nodiscard]] bool is_intact() const {
    constexpr Range field{148, 156};
    Index sum = 0;
    for (Index at = 0; at < record_bytes; ++at) {
      sum += at >= field.begin && at < field.end ? ' ' : static_cast<unsigned char>(record_[at]);
    }
    return number(field) == sum;
  }

  [[nodiscard]] bool is_regular_file() const { return record_[156] == '0' || record_[156] == '\0'; }
  [[nodiscard]] std::optional<Index> size() const { return number({124, 136}); }

  /// POSIX keeps the start of a long path in a field that GNU tar uses for other things.
  [[nodiscard]] std::string path() const {
    const std::string folder(text({257, 263}) == "ustar" ? text({345, 500}) : "");
    return (folder.empty() ? "" : folder + '/').append(text({0, 100}));
  }

 private:
  [[nodiscard]] std::string_view text(Range field) const {
    const std::string_view bytes = record_.substr(field.begin, field.size());
    return bytes.substr(0, bytes.find('\0'));
  }

  /// Octal digits or, from 8 GiB, a marker and then big-endian binary.
  [[nodiscard]] std::optional<Index> number(Range field) const {
    Index value = 0;
    if (record_[field.begin] == '\x80') {
      for (Index at = field.begin + 1; at < field.end; ++at) {
        if (value >> 52 != 0) return std::nullopt;
        value = value << 8 | static_cast<unsigned char>(record_[at]);
      }
      return value;
    }
    std::string_view digits = text(field);
    digits.remove_prefix(std::min(digits.find_first_not_of(' '), digits.size()));
    const auto status = std::from_chars(digits.data(), digits.data() + digits.size(), value, 8).ec;
    return status == std::errc() && value >= 0 ? std::optional(value) : std::nullopt;
  }

  std::string_view record_;
};

class TarMemberInput final : public Input {
 public:
  TarMemberInput(Input& archive, Index size, const Job& job)
      : archive_(archive), left_(size), job_(job) {
    const Extent rest = archive.remaining();
    if (static_cast<double>(size) > rest.bytes) job.reject(cut_short);
    set_extent({static_cast<double>(size), rest.exact});
  }

 private:
  std::size_t produce(std::span<char> buffer) override {
    const auto wanted = buffer.first(std::min(std::ssize(buffer), left_));
    if (archive_.read(wanted) < wanted.size()) job_.reject(cut_short);
    left_ -= std::ssize(wanted);
    return wanted.size();
  }

  Input& archive_;
  Index left_;
  const Job& job_;
};

}  // namespace

bool is_tar(Input& input) {
  const std::string_view start = input.peek(record_bytes);
  return std::ssize(start) >= record_bytes && Header(start).is_intact();
}

std::optional<std::string> TarReader::next() {
  while (true) {
    if (member_) member_->drain();
    archive_.skip(padding_);
    const std::string record(archive_.peek(record_bytes).substr(0, record_bytes));
    if (!archive_.skip(record_bytes)) job_.reject(cut_short);

    const Header header(record);
    if (header.ends_archive()) return std::nullopt;
    const std::optional<Index> size = header.size();
    if (!header.is_intact() || !size) job_.reject("a header in the archive is damaged");
    member_ = std::make_unique<TarMemberInput>(archive_, *size, job_);
    padding_ = round_up(*size, record_bytes) - *size;
    if (header.is_regular_file()) return header.path();
  }
}

}  // namespace yoke::io
