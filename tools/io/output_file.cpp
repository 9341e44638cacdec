#include "io/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <random>
#include <string>
#include <system_error>
#include <tuple>
#include <utility>

#include "io/pack.hpp"
#include "yoke/error.hpp"

namespace yoke::io {
namespace {

namespace fs = std::filesystem;

// Everything here throws std::system_error, which OutputFile converts to InputError when checking
// and to ResourceError when writing.

[[noreturn]] void fail(int error) {
  throw std::system_error(error, std::generic_category());
}

template <class Result>
Result checked(Result result) {
  if (result < 0 && errno == EINTR) throw Cancelled();
  if (result < 0) fail(errno);
  return result;
}

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty())
    bytes.remove_prefix(checked(::write(descriptor, bytes.data(), bytes.size())));
}

/// A file that is open for writing.
class OpenFile {
 public:
  OpenFile(const fs::path& path, int flags)
      : descriptor_(checked(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY | flags, 0666))) {}
  ~OpenFile() {
    if (descriptor_ >= 0) ::close(descriptor_);
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// A network file system may report a failed write only now.
  void close() { checked(::close(std::exchange(descriptor_, -1))); }

 private:
  int descriptor_;
};

/// A new file beside `target`, which takes its place on commit() and is otherwise removed.
class Replacement {
 public:
  explicit Replacement(const fs::path& target)
      : target_(target),
        path_(target.parent_path() / random_name()),
        file_(path_, O_CREAT | O_EXCL) {}
  ~Replacement() { unlink(path_.c_str()); }
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;

  void commit(std::string_view contents) {
    inherit_permissions();
    write_all(file_.descriptor(), contents);
    checked(fsync(file_.descriptor()));
    file_.close();
    fs::rename(path_, target_);
  }

 private:
  /// Not mkstemp, whose files ignore the umask and the folder's default permissions.
  static std::string random_name() {
    std::random_device random;
    return fmt::format(".yoke-{:08x}{:08x}", random(), random());
  }

  /// Best effort: only root may change a file's owner, and FAT has no permissions.
  void inherit_permissions() {
    struct stat old = {};
    if (stat(target_.c_str(), &old) != 0) return;
    if (fchown(file_.descriptor(), old.st_uid, old.st_gid) != 0) {
      std::ignore = fchown(file_.descriptor(), geteuid(), old.st_gid);
    }
    fchmod(file_.descriptor(), old.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
  }

  fs::path target_;
  fs::path path_;
  OpenFile file_;
};

/// The N of /proc/self/fd/N, where /dev/stdout and /dev/fd/N lead. Opening such a path again would
/// write at a separate offset, overwriting the process's other output.
std::optional<int> own_descriptor(const fs::path& path) {
  std::error_code ignored;
  if (!fs::equivalent(path.parent_path(), "/proc/self/fd", ignored)) return std::nullopt;
  const std::string name = path.filename().string();
  int descriptor = -1;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), descriptor);
  if (error != std::errc() || end != name.data() + name.size()) fail(EBADF);
  return descriptor;
}

/// Unlike fs::canonical, this follows a dangling link, and stops at a descriptor.
fs::path follow_links(fs::path path) {
  constexpr int max_links = 40;  // as in Linux
  for (int links = 0; links <= max_links; ++links) {
    if (own_descriptor(path) || !fs::is_symlink(path)) return path;
    path = path.parent_path() / fs::read_symlink(path);
  }
  fail(ELOOP);
}

void check_writable(int descriptor) {
  if ((checked(fcntl(descriptor, F_GETFL)) & O_ACCMODE) == O_RDONLY) fail(EBADF);
}

/// Checks access without opening: opening a pipe would block until it had a reader, and closing it
/// would send EOF.
void check_writable(const fs::path& path) {
  const fs::file_status status = fs::status(path);
  if (fs::is_directory(status)) fail(EISDIR);
  if (fs::is_socket(status)) fail(ENXIO);
  if (fs::exists(status)) checked(faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS));
}

std::string describe(const fs::path& name, const std::system_error& error) {
  return fmt::format("cannot write {}: {}", name.string(), error.code().message());
}

}  // namespace

OutputFile::OutputFile(fs::path path) : name_(std::move(path)) {
  if (name_.empty()) throw InputError("the name of the output file is empty");
  try {
    target_ = follow_links(fs::absolute(name_));
    descriptor_ = own_descriptor(target_);
    if (descriptor_) {
      check_writable(*descriptor_);
      return;
    }
    check_writable(target_);
    replaceable_ = !fs::is_other(target_);
    // Creating a file is the only reliable test that the folder is writable.
    if (replaceable_) const Replacement trial(target_);
  } catch (const std::system_error& error) {
    throw InputError(describe(name_, error));
  }
}

std::size_t OutputFile::write(std::string_view whole_contents, const WriteOptions& options) {
  std::string packed;
  if (const Compression compression = compression_of(name()); compression != Compression::none) {
    packed = compressed(whole_contents, compression, Job(name(), "write", options));
    whole_contents = packed;
  }
  try {
    if (replaceable_) {
      Replacement(target_).commit(whole_contents);
    } else if (descriptor_) {
      write_all(*descriptor_, whole_contents);
    } else {
      OpenFile stream(target_, 0);
      write_all(stream.descriptor(), whole_contents);
      stream.close();
    }
  } catch (const std::system_error& error) {
    throw ResourceError(describe(name_, error));
  }
  return whole_contents.size();
}

}  // namespace yoke::io
