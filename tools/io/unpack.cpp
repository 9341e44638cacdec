#include "io/unpack.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <clocale>
#include <exception>
#include <filesystem>
#include <new>
#include <optional>
#include <utility>

#include "core/text.hpp"
#include "core/units.hpp"
#include "io/gzip.hpp"

namespace yoke::io {
namespace {

constexpr std::size_t max_layers = 5;

/// Deflate shrinks at most 1032-fold, and the bytes of a .tar.gz are counted in both its layers.
constexpr double max_expansion = 4000;

constexpr double unpacked_limit(double packed_bytes) {
  return 256 * mebibyte + max_expansion * packed_bytes;
}

using ReadHandle = std::unique_ptr<archive, int (*)(archive*)>;

/// A reader takes off compression or an archive, and never both: libarchive stops at the end of a
/// tar, before the checksum of the compression around it.
enum class Packing : std::uint8_t { compression, archive };

ReadHandle new_reader(Packing packing) {
  ReadHandle reader(archive_read_new(), archive_read_free);
  if (!reader) throw std::bad_alloc();
  archive_read_support_format_raw(reader.get());
  if (packing == Packing::archive) {
    archive_read_support_format_tar(reader.get());
    archive_read_support_format_zip_streamable(reader.get());
  } else {
    archive_read_support_format_empty(reader.get());
    archive_read_support_filter_bzip2(reader.get());
    archive_read_support_filter_xz(reader.get());
    archive_read_support_filter_zstd(reader.get());
  }
  return reader;
}

/// libarchive converts a file's name to the locale's encoding, and loses one that does not fit it.
int read_header(archive* reader, archive_entry** entry) {
  static auto* const utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto* const before = uselocale(utf8);
  const int status = archive_read_next_header(reader, entry);
  uselocale(before);
  return status;
}

/// Whether libarchive takes `opening` for anything but plain bytes.
bool has_packing(std::string_view opening, Packing packing) {
  if (opening.empty()) return false;
  const ReadHandle reader = new_reader(packing);
  archive_entry* entry = nullptr;
  return archive_read_open_memory(reader.get(), opening.data(), opening.size()) != ARCHIVE_OK ||
         read_header(reader.get(), &entry) != ARCHIVE_OK ||
         archive_format(reader.get()) != ARCHIVE_FORMAT_RAW ||
         archive_filter_count(reader.get()) > 1;
}

/// libarchive's reader on an `Input`.
class ArchiveReader {
 public:
  ArchiveReader(Input& packed, Packing packing, const Job& job)
      : packed_(packed), job_(job), reader_(new_reader(packing)) {
    checked(archive_read_open(reader_.get(), this, nullptr, supply, nullptr));
    // What passes between two of libarchive's filters could not be held to the limit.
    if (archive_filter_count(reader_.get()) > 2)
      job.reject("it is compressed twice; unpack it first");
  }

  /// The header of the next regular file, or null at the end.
  archive_entry* next() {
    while (true) {
      archive_entry* entry = nullptr;
      const int status = read_header(reader_.get(), &entry);
      if (status == ARCHIVE_EOF) return nullptr;
      if (status != ARCHIVE_WARN) checked(status);  // it warns of a name that is not UTF-8
      if (archive_entry_filetype(entry) == AE_IFREG) return entry;
    }
  }

  std::size_t read(std::span<char> buffer) {
    return checked(archive_read_data(reader_.get(), buffer.data(), buffer.size()));
  }

 private:
  /// No exception may pass through libarchive, so one is kept until it has returned.
  static la_ssize_t supply(archive* /*reader*/, void* client, const void** bytes) {
    auto& self = *static_cast<ArchiveReader*>(client);
    try {
      const std::string_view block = self.packed_.peek(1);
      self.packed_.skip(std::ssize(block));
      *bytes = block.data();
      return std::ssize(block);
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  la_ssize_t checked(la_ssize_t result) const {
    if (failure_) std::rethrow_exception(failure_);
    if (result >= 0) return result;
    const char* const cause = archive_error_string(reader_.get());
    job_.reject(fmt::format("it cannot be unpacked, and may be damaged or cut short{}{}",
                            cause != nullptr ? ": " : "",
                            printable(cause != nullptr ? cause : "")));
  }

  Input& packed_;
  const Job& job_;
  std::exception_ptr failure_;
  ReadHandle reader_;
};

bool is_hidden(const std::filesystem::path& path) {
  return path.filename().string().starts_with('.');
}

}  // namespace

/// One level of compression, which holds one file without a name, or one archive.
class Unpacker::Layer {
 public:
  /// Null if `packed` is plain. gzip goes to zlib, since libarchive ignores its checksum.
  static std::unique_ptr<Layer> open(Input& packed, Unpacker& owner) {
    const std::string_view opening = packed.peek(opening_bytes).substr(0, opening_bytes);
    auto layer = std::make_unique<Layer>(owner);
    if (opening.starts_with(gzip_magic)) {
      layer->gzip_ = open_gzip(packed, owner.job_);
      return layer;
    }
    for (const Packing packing : {Packing::compression, Packing::archive}) {
      if (!has_packing(opening, packing)) continue;
      layer->is_archive_ = packing == Packing::archive;
      layer->reader_.emplace(packed, packing, owner.job_);
      return layer;
    }
    return nullptr;
  }

  explicit Layer(Unpacker& owner) : owner_(owner) {}

  /// Finishes the current file, and returns whether there is another.
  bool next() {
    if (contents_) contents_->drain();
    if (contents_ && !is_archive_) return false;
    if (gzip_) {
      start(gzip_->remaining().bytes, [this](auto buffer) { return gzip_->read(buffer); });
      return true;
    }
    archive_entry* const entry = reader_->next();
    if (entry == nullptr) return false;
    const char* const name = archive_entry_pathname(entry);
    if (is_archive_) path_ = name != nullptr && *name != '\0' ? name : "?";
    const bool has_size = archive_entry_size_is_set(entry) != 0;
    start(has_size ? static_cast<double>(archive_entry_size(entry)) : owner_.max_unpacked_,
          [this](auto buffer) { return reader_->read(buffer); });
    return true;
  }

  Input& contents() { return *contents_; }
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  template <class Read>
  void start(double max_bytes, Read read) {
    contents_.emplace(Input::Extent{std::min(max_bytes, owner_.max_unpacked_)},
                      [this, read](std::span<char> buffer) {
                        const std::size_t count = read(buffer);
                        owner_.count_unpacked(count);
                        return count;
                      });
  }

  Unpacker& owner_;
  std::unique_ptr<Input> gzip_;
  std::optional<ArchiveReader> reader_;
  bool is_archive_ = false;
  std::string path_;
  std::optional<FunctionInput> contents_;
};

Unpacker::Unpacker(Input& packed, const Job& job)
    : packed_(packed), job_(job), max_unpacked_(unpacked_limit(packed.remaining().bytes)) {}

Unpacker::~Unpacker() = default;

Input* Unpacker::next() {
  for (bool found = !std::exchange(started_, true) || advance(); found; found = advance()) {
    if (is_hidden(path())) continue;
    Input& innermost = layers_.empty() ? packed_ : layers_.back()->contents();
    std::unique_ptr<Layer> layer = Layer::open(innermost, *this);
    if (!layer) return &innermost;
    if (layers_.size() == max_layers) {
      job_.reject(
          fmt::format("it has more than {} layers of compression and archives", max_layers));
    }
    layers_.push_back(std::move(layer));
  }
  return nullptr;
}

bool Unpacker::advance() {
  while (!layers_.empty() && !layers_.back()->next()) layers_.pop_back();
  return !layers_.empty();
}

std::string Unpacker::path() const {
  std::string innermost;
  for (const auto& layer : layers_) {
    if (!layer->path().empty()) innermost = layer->path();
  }
  return innermost;
}

void Unpacker::reject_second_file(std::string_view first) const {
  job_.reject(fmt::format("the archive holds both {} and {}; unpack it, and name one file",
                          quote(first), quote(path())));
}

void Unpacker::count_unpacked(std::size_t bytes) {
  job_.poll();
  unpacked_ += static_cast<double>(bytes);
  if (unpacked_ <= unpacked_limit(packed_.produced())) return;
  job_.reject(
      fmt::format("it unpacks to more than the limit of {} plus {} times its size; if that "
                  "is right, unpack it first",
                  format_bytes(unpacked_limit(0)), max_expansion));
}

namespace {

class OnlyFile final : public Input {
 public:
  OnlyFile(std::unique_ptr<Input> owned, Input& packed, const Job& job)
      : owned_(std::move(owned)), files_(packed, job), file_(files_.next()) {
    if (file_ == nullptr) job.reject("it is an archive, or compressed, but holds no file");
    set_extent(file_->remaining());
  }

 private:
  std::size_t produce(std::span<char> buffer) override {
    if (const std::size_t count = file_->read(buffer); count > 0) return count;
    if (const std::string first = files_.path(); files_.next() != nullptr) {
      files_.reject_second_file(first);
    }
    return 0;
  }

  std::unique_ptr<Input> owned_;
  Unpacker files_;
  Input* file_;
};

}  // namespace

std::unique_ptr<Input> open_unpacked(Input& packed, const Job& job) {
  return std::make_unique<OnlyFile>(nullptr, packed, job);
}

std::unique_ptr<Input> open_unpacked(const std::string& path, const Job& job) {
  auto file = std::make_unique<FileInput>(path, job);
  Input& packed = *file;
  return std::make_unique<OnlyFile>(std::move(file), packed, job);
}

}  // namespace yoke::io
