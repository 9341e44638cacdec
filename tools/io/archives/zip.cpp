#include "io/archives/zip.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

#include "io/archives/deflate.hpp"
#include "io/little_endian.hpp"

namespace yoke::io {
namespace {

constexpr std::string_view entry_magic = "PK\x01\x02";
constexpr std::string_view end_magic = "PK\x05\x06";
constexpr std::string_view end64_magic = "PK\x06\x06";
constexpr std::string_view locator64_magic = "PK\x06\x07";
constexpr std::size_t locator64_bytes = 20;

constexpr std::uint64_t stored = 0;
constexpr std::uint64_t deflated = 8;

/// In a 32-bit field, this value means that the real one is in the zip64 extra field.
constexpr std::uint64_t see_zip64 = 0xffff'ffff;
constexpr std::uint64_t zip64_tag = 1;

constexpr std::string_view damaged = "the zip archive is damaged or cut short";

/// Reads the fields of a record in order, with bounds checks.
class Cursor {
 public:
  Cursor(std::string_view bytes, std::uint64_t offset, const Job& job) : rest_(bytes), job_(job) {
    take(offset);
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }

  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) job_.reject(damaged);
    const std::string_view bytes = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return bytes;
  }
  std::uint64_t number(int width) { return little_endian(take(width)); }
  void expect(std::string_view magic) {
    if (take(magic.size()) != magic) job_.reject(damaged);
  }

 private:
  std::string_view rest_;
  const Job& job_;
};

std::uint64_t directory_offset(std::string_view archive, const Job& job) {
  const std::size_t end = archive.rfind(end_magic);
  Cursor record(archive, end, job);
  if (end < locator64_bytes ||
      !archive.substr(end - locator64_bytes).starts_with(locator64_magic)) {
    record.take(16);  // disks, counts and the directory's size
    return record.number(4);
  }
  Cursor record64(archive, Cursor(archive, end - locator64_bytes + 8, job).number(8), job);
  record64.expect(end64_magic);
  record64.take(44);  // as above, after the record's size and versions
  return record64.number(8);
}

void widen_to_zip64(ZipReader::Member& member, Cursor extras, const Job& job) {
  while (extras.rest().size() >= 4) {
    const std::uint64_t tag = extras.number(2);
    Cursor extra(extras.take(extras.number(2)), 0, job);
    if (tag != zip64_tag) continue;
    for (std::uint64_t* field : {&member.size, &member.packed_size, &member.offset}) {
      if (*field == see_zip64) *field = extra.number(8);
    }
  }
}

std::pair<std::string, ZipReader::Member> read_entry(Cursor& directory, const Job& job) {
  ZipReader::Member member;
  directory.take(8);  // the magic and versions
  if ((directory.number(2) & 1) != 0) job.reject("the zip archive is encrypted");
  member.method = directory.number(2);
  directory.take(4);  // the date
  member.checksum = directory.number(4);
  member.packed_size = directory.number(4);
  member.size = directory.number(4);
  const std::uint64_t name_bytes = directory.number(2);
  const std::uint64_t extra_bytes = directory.number(2);
  const std::uint64_t comment_bytes = directory.number(2);
  directory.take(8);  // the disk and attributes
  member.offset = directory.number(4);
  std::string name(directory.take(name_bytes));
  widen_to_zip64(member, Cursor(directory.take(extra_bytes), 0, job), job);
  directory.take(comment_bytes);
  return {std::move(name), member};
}

class ZipMemberInput final : public Input {
 public:
  ZipMemberInput(std::string_view packed, const ZipReader::Member& member, const Job& job)
      : Input({static_cast<double>(member.size), member.method == stored}),
        packed_(packed),
        inflated_(member.method == deflated ? open_deflated(packed_, job) : nullptr),
        member_(member),
        job_(job) {
    if (static_cast<double>(member.size) > contents().remaining().bytes) job.reject(damaged);
  }

 private:
  Input& contents() { return inflated_ ? *inflated_ : packed_; }

  std::size_t produce(std::span<char> buffer) override {
    const std::size_t count = contents().read(buffer);
    checksum_ = checksum({buffer.data(), count}, checksum_);
    size_ += count;
    const bool intact = size_ == member_.size && checksum_ == member_.checksum;
    if (size_ > member_.size || (count == 0 && !intact)) job_.reject(damaged);
    return count;
  }

  MemoryInput packed_;
  std::unique_ptr<Input> inflated_;
  ZipReader::Member member_;
  const Job& job_;
  std::uint64_t size_ = 0;
  std::uint32_t checksum_ = 0;
};

struct Field {
  int width;
  std::uint64_t value;
};

std::string record(std::initializer_list<Field> fields) {
  std::string bytes;
  for (const Field& field : fields) append_little_endian(bytes, field.width, field.value);
  return bytes;
}

constexpr Field zip64_version{2, 45};

}  // namespace

ZipReader::ZipReader(std::string_view archive, const Job& job) : archive_(archive), job_(job) {
  Cursor directory(archive, directory_offset(archive, job), job);
  while (directory.rest().starts_with(entry_magic)) members_.insert(read_entry(directory, job));
}

std::unique_ptr<Input> ZipReader::open(const std::string& name) const {
  if (!contains(name)) job_.reject(fmt::format("the archive lacks {}", name));
  const Member& member = members_.at(name);
  if (member.method != stored && member.method != deflated) {
    job_.reject(fmt::format("{} is compressed by another method than deflate", name));
  }
  Cursor local(archive_, member.offset, job_);
  local.expect(zip_magic);
  local.take(22);  // fields repeated from the directory
  const std::uint64_t name_bytes = local.number(2);
  local.take(name_bytes + local.number(2));
  return std::make_unique<ZipMemberInput>(local.take(member.packed_size), member, job_);
}

void ZipWriter::add(std::string_view name, std::string_view contents) {
  constexpr Field no_flags{2, 0};
  constexpr Field first_day_of_1980{4, 0x0021'0000};
  std::string packed;
  append_deflated(packed, contents, job_);
  const std::string common =
      record({zip64_version, no_flags, {2, deflated}, first_day_of_1980, {4, checksum(contents)}}) +
      record({{4, see_zip64}, {4, see_zip64}, {2, name.size()}});
  const std::string sizes = record({{8, contents.size()}, {8, packed.size()}});

  // The directory's entry adds an empty comment, the disk, attributes, and the member's offset.
  const std::string entry_extra =
      record({{2, zip64_tag}, {2, 24}}) + sizes + record({{8, archive_.size()}});
  directory_ += fmt::format("{}{}{}{}{}{}", entry_magic, record({zip64_version}), common,
                            record({{2, entry_extra.size()}, {2, 0}, {8, 0}, {4, see_zip64}}), name,
                            entry_extra);
  const std::string local_extra = record({{2, zip64_tag}, {2, 16}}) + sizes;
  archive_ += fmt::format("{}{}{}{}{}", zip_magic, common, record({{2, local_extra.size()}}), name,
                          local_extra);
  archive_ += packed;
  ++count_;
}

std::string ZipWriter::finish() && {
  const std::uint64_t start = archive_.size();
  const std::uint64_t size = directory_.size();
  archive_ += directory_;
  archive_.append(end64_magic) += record({{8, 44}, zip64_version, zip64_version, {8, 0}}) +
                                  record({{8, count_}, {8, count_}, {8, size}, {8, start}});
  archive_.append(locator64_magic) += record({{4, 0}, {8, start + size}, {4, 1}});
  archive_.append(end_magic) += record(
      {{4, 0}, {2, count_}, {2, count_}, {4, size}, {4, std::min(start, see_zip64)}, {2, 0}});
  return std::move(archive_);
}

}  // namespace yoke::io
