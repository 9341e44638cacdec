#include <gmock/gmock.h>

#include "device/backend.hpp"
#include "device/cpu_info.hpp"
#include "device/module.hpp"
#include "support/files.hpp"
#include "yoke/error.hpp"

namespace yoke::device {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;
using testing::ThrowsMessage;

TEST(Hardware, OnlyNvidiaDisplayControllersCount) {
  test::ScratchFolder root;
  const auto add = [&](const std::string& address, const char* vendor, const char* kind) {
    root.write("sys/bus/pci/devices/" + address + "/vendor", vendor);
    root.write("sys/bus/pci/devices/" + address + "/class", kind);
  };
  EXPECT_TRUE(nvidia_hardware(root.path()).empty());
  add("0000:01:00.0", "0x10de\n", "0x030200\n");
  add("0000:01:00.1", "0x10de\n", "0x040300\n");
  add("0000:02:00.0", "0x1a03\n", "0x030000\n");
  EXPECT_THAT(nvidia_hardware(root.path()), ElementsAre("PCI 0000:01:00.0"));
}

TEST(Hardware, DeviceFilesServeWhereTheBusIsHidden) {
  test::ScratchFolder root;
  for (const char* name : {"dev/nvidia3", "dev/nvidiactl", "dev/nvidia-nvswitch0"}) {
    root.write(name, "");
  }
  EXPECT_THAT(nvidia_hardware(root.path()), ElementsAre("/dev/nvidia3"));
}

TEST(Modules, EachFailureGivesItsReason) {
  test::ScratchFolder folder;
  const auto fails_with = [](const std::filesystem::path& file, const char* reason) {
    EXPECT_THAT([&] { load_module_entry(file, "yoke_backend_v0"); },
                ThrowsMessage<DeviceError>(HasSubstr(reason)));
  };
  fails_with(folder.path() / "absent.so", "was not built");
  fails_with(folder.write("damaged.so", "not a library"), "does not load");
  fails_with(module_folder().parent_path() / "libyoke-core.so", "another version");
}

}  // namespace
}  // namespace yoke::device
