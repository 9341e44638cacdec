#include "io/pack.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <cerrno>
#include <new>
#include <utility>

#include "yoke/error.hpp"

namespace yoke::io {
namespace {

la_ssize_t append_packed(archive* writer, void* client, const void* bytes, std::size_t count) {
  try {
    static_cast<std::string*>(client)->append(static_cast<const char*>(bytes), count);
    return static_cast<la_ssize_t>(count);
  } catch (const std::bad_alloc&) {
    archive_set_error(writer, ENOMEM, "the host is out of memory");
    return ARCHIVE_FATAL;
  }
}

/// On matrices, deflate's level 4 has thrice the speed of its default, for about the same size.
constexpr const char* zip_settings = "compression=deflate,compression-level=4";
constexpr const char* gzip_settings = "!timestamp,compression-level=4";

int filter_of(Compression compression) {
  constexpr int filters[] = {ARCHIVE_FILTER_NONE, ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_XZ,
                             ARCHIVE_FILTER_ZSTD, ARCHIVE_FILTER_BZIP2};
  return filters[static_cast<int>(compression)];
}

}  // namespace

Packer::Packer(const Job& job) : job_(job), writer_(archive_write_new(), archive_write_free) {
  if (!writer_) throw std::bad_alloc();
  check(archive_write_set_format_zip(writer_.get()) == ARCHIVE_OK);
  check(archive_write_set_options(writer_.get(), zip_settings) == ARCHIVE_OK);
  open();
}

Packer::Packer(Compression compression, const Job& job)
    : job_(job), writer_(archive_write_new(), archive_write_free) {
  if (!writer_) throw std::bad_alloc();
  check(archive_write_set_format_raw(writer_.get()) == ARCHIVE_OK);
  check(archive_write_add_filter(writer_.get(), filter_of(compression)) == ARCHIVE_OK);
  if (compression == Compression::gzip) {
    check(archive_write_set_options(writer_.get(), gzip_settings) == ARCHIVE_OK);
  }
  open();
}

void Packer::open() {
  check(archive_write_set_bytes_in_last_block(writer_.get(), 1) == ARCHIVE_OK);  // no padding
  check(archive_write_open(writer_.get(), bytes_.get(), nullptr, append_packed, nullptr) ==
        ARCHIVE_OK);
}

void Packer::add(const std::string& name, std::string_view contents) {
  job_.require_memory(static_cast<double>(contents.size()), "compressing it");
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  if (!entry) throw std::bad_alloc();
  archive_entry_set_pathname(entry.get(), name.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
  archive_entry_set_size(entry.get(), std::ssize(contents));
  check(archive_write_header(writer_.get(), entry.get()) == ARCHIVE_OK);

  constexpr std::size_t block_bytes = 1 << 18;
  for (std::size_t at = 0; at < contents.size(); at += block_bytes) {
    job_.report(static_cast<double>(at) / static_cast<double>(contents.size()));
    const std::string_view block = contents.substr(at, block_bytes);
    check(archive_write_data(writer_.get(), block.data(), block.size()) == std::ssize(block));
  }
}

std::string Packer::finish() && {
  check(archive_write_close(writer_.get()) == ARCHIVE_OK);
  return std::move(*bytes_);
}

void Packer::check(bool succeeded) const {
  if (succeeded) return;
  const char* const cause = archive_error_string(writer_.get());
  throw ResourceError(fmt::format("cannot compress {}: {}", job_.name(),
                                  cause != nullptr ? cause : "no cause given"));
}

std::string compressed(std::string_view bytes, Compression compression, const Job& job) {
  Packer packer(compression, job);
  packer.add("contents", bytes);
  return std::move(packer).finish();
}

}  // namespace yoke::io
