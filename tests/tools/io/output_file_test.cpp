#include "io/output_file.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "support/files.hpp"
#include "yoke/error.hpp"

namespace yoke::io {
namespace {

namespace fs = std::filesystem;
using test::read_bytes;
using test::ScratchFolder;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<fs::path> files_in(const ScratchFolder& folder) {
  return {fs::directory_iterator(folder.path()), fs::directory_iterator()};
}

void expect_refused(const fs::path& path, const std::string& cause) {
  EXPECT_THAT(
      [&] { const OutputFile output(path); },
      ThrowsMessage<InputError>(testing::AllOf(HasSubstr(path.string()), HasSubstr(cause))));
}

/// Makes writes fail part way through, as on a disk that fills up.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : old_handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &old_limit_);
    const rlimit limit = {bytes, old_limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &old_limit_);
    std::signal(SIGXFSZ, old_handler_);
  }

 private:
  void (*old_handler_)(int);
  rlimit old_limit_ = {};
};

TEST(OutputFile, ChangesNothingUntilItIsWritten) {
  ScratchFolder folder;
  const fs::path old_file = folder.write("old", "before");
  const OutputFile existing(old_file);
  const OutputFile fresh(folder.path() / "new");
  EXPECT_THAT(files_in(folder), ElementsAre(old_file));
  EXPECT_EQ(read_bytes(old_file), "before");
}

TEST(OutputFile, ReplacesWhatItWroteBefore) {
  const ScratchFolder folder;
  const fs::path file = folder.path() / std::string(255, 'n');
  OutputFile output(file);
  EXPECT_TRUE(output.replaceable());
  output.write("the first and longer");
  output.write("the second");
  EXPECT_EQ(read_bytes(file), "the second");
  EXPECT_THAT(files_in(folder), ElementsAre(file));
}

TEST(OutputFile, GivesANewFileTheUsualPermissions) {
  ScratchFolder folder;
  OutputFile(folder.path() / "ours").write("text");
  EXPECT_EQ(fs::status(folder.path() / "ours").permissions(),
            fs::status(folder.write("usual", "text")).permissions());
}

TEST(OutputFile, KeepsAnExistingFilesPermissions) {
  ScratchFolder folder;
  const fs::path file = folder.write("out", "before");
  fs::permissions(file, fs::perms{0740});
  OutputFile(file).write("after");
  EXPECT_EQ(fs::status(file).permissions(), fs::perms{0740});
}

TEST(OutputFile, LeavesTheOldFileAloneWhenAWriteFails) {
  ScratchFolder folder;
  const fs::path file = folder.write("out", "before");
  const auto overflow = [&] {
    const FileSizeLimit limit(10);
    OutputFile(file).write(std::string(100, 'x'));
  };
  EXPECT_THAT(overflow, ThrowsMessage<ResourceError>(HasSubstr(file.string())));
  EXPECT_EQ(read_bytes(file), "before");
  EXPECT_THAT(files_in(folder), ElementsAre(file));
}

TEST(OutputFile, RefusesBadPathsAtOnce) {
  ScratchFolder folder;
  fs::create_symlink("loop", folder.path() / "loop");
  expect_refused("", "empty");
  expect_refused(folder.path(), "Is a directory");
  expect_refused(folder.path() / "absent/out", "No such file");
  expect_refused(folder.path() / "absent/", "No such file");
  expect_refused(folder.write("file", "") / "out", "Not a directory");
  expect_refused(folder.path() / std::string(300, 'n'), "too long");
  expect_refused(folder.path() / "loop", "symbolic links");
}

TEST(OutputFile, RefusesAReadOnlyFile) {
  if (geteuid() == 0) GTEST_SKIP() << "root may write to any file";
  ScratchFolder folder;
  const fs::path file = folder.write("out", "before");
  fs::permissions(file, fs::perms::owner_read);
  expect_refused(file, "Permission denied");
}

TEST(OutputFile, WritesThroughLinksEvenIfTheyDangle) {
  const ScratchFolder folder;
  const fs::path link = folder.path() / "link";
  fs::create_symlink("next", link);
  fs::create_symlink("target", folder.path() / "next");
  for (const std::string_view text : {"creates the target", "replaces it"}) {
    OutputFile(link).write(text);
    EXPECT_TRUE(fs::is_symlink(link));
    EXPECT_EQ(read_bytes(folder.path() / "target"), text);
  }
}

TEST(OutputFile, WritesIntoANamedPipeWhoseReaderComesLater) {
  const ScratchFolder folder;
  const fs::path fifo = folder.path() / "fifo";
  ASSERT_EQ(mkfifo(fifo.c_str(), 0600), 0);
  OutputFile output(fifo);
  EXPECT_FALSE(output.replaceable());

  const int reader = open(fifo.c_str(), O_RDONLY | O_NONBLOCK);
  output.write("text");
  std::string received(4, '\0');
  EXPECT_EQ(read(reader, received.data(), received.size()), 4);
  EXPECT_EQ(received, "text");
  close(reader);
}

TEST(OutputFile, SharesItsPlaceWithARedirectedDescriptor) {
  ScratchFolder folder;
  const fs::path log = folder.write("log", "");
  const int descriptor = open(log.c_str(), O_WRONLY);
  OutputFile output("/dev/fd/" + std::to_string(descriptor));
  EXPECT_FALSE(output.replaceable());

  ASSERT_EQ(write(descriptor, "a", 1), 1);
  output.write("b");
  ASSERT_EQ(write(descriptor, "c", 1), 1);
  close(descriptor);
  EXPECT_EQ(read_bytes(log), "abc");
}

TEST(OutputFile, RefusesADescriptorThatIsReadOnlyOrClosed) {
  ScratchFolder folder;
  const int descriptor = open(folder.write("input", "").c_str(), O_RDONLY);
  const fs::path path = "/dev/fd/" + std::to_string(descriptor);
  expect_refused(path, "Bad file descriptor");
  close(descriptor);
  expect_refused(path, "Bad file descriptor");
}

TEST(OutputFile, ReportsAFullDevice) {
  if (!fs::is_character_file("/dev/full")) GTEST_SKIP() << "there is no /dev/full";
  OutputFile output("/dev/full");
  ASSERT_FALSE(output.replaceable());
  EXPECT_THAT([&] { output.write("text"); }, ThrowsMessage<ResourceError>(HasSubstr("No space")));
}

}  // namespace
}  // namespace yoke::io
