#pragma once

// Kernels that are compiled as the program runs, from one source for CUDA and OpenCL.
// device/cuda_opencl_compat.cl says what such a source may use.

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "device/device.hpp"

namespace yoke::device {

/// GROUP in a kernel's source: the work-items in a group, unless a kernel says otherwise.
inline constexpr int group_items = 256;

struct Source {
  std::string name;  ///< for messages, and for the file of a precompiled binary
  std::string text;
  std::map<std::string, Index> constants = {};  ///< each becomes a macro

  /// With the source's `real` set to T. It is float by default.
  template <class T>
  [[nodiscard]] Source in_precision() const {
    Source typed = *this;
    if (std::is_same_v<T, double>) typed.constants["DOUBLE"] = 1;
    return typed;
  }

  /// What a compiler gets: the constants, cuda_opencl_compat.cl, and the text.
  [[nodiscard]] std::string whole_text() const;
};

struct Grid {
  Index groups = 1;
  int items = group_items;

  /// A work-item for each of `count`, and a few to spare.
  static Grid covering(Index count) { return {ceil_div(count, group_items)}; }
};

/// Refers to one argument of a launch.
struct Argument {
  const void* value = nullptr;
  std::size_t bytes = 0;
  bool is_array = false;  ///< the value is a pointer to the device's memory
};

class Kernel {
 public:
  virtual ~Kernel() = default;

  /// Queues a launch. An argument is a number of the parameter's very type, an image's handle,
  /// null, or a pointer into an allocation of the device. OpenCL needs its offset there to be a
  /// multiple of 4096 bytes, so pass other offsets as numbers.
  template <class... Values>
  void operator()(Queue& queue, Grid grid, Values... values) {
    const std::array<Argument, sizeof...(Values)> arguments{
        Argument{&values, sizeof(Values), std::is_pointer_v<Values>}...};
    if (grid.groups > 0) launch(queue, grid, arguments);
  }

 private:
  virtual void launch(Queue& queue, Grid grid, std::span<const Argument> arguments) = 0;
};

class Program {
 public:
  virtual ~Program() = default;

  /// Throws `DeviceError`, with the compiler's report.
  virtual void build() = 0;

  /// It lives as long as the program.
  [[nodiscard]] virtual Kernel& kernel(const std::string& name) = 0;
};

/// Texels of four floats, which kernels read through the texture units.
class Image {
 public:
  virtual ~Image() = default;
  [[nodiscard]] virtual std::uint64_t handle() const = 0;
};

/// What CUDA and OpenCL devices offer beyond memory and queues.
class Runtime {
 public:
  struct Features {
    bool doubles = true;
    bool images = true;
    bool shuffles = false;  ///< SHUFFLES in a kernel's source
  };

  virtual ~Runtime() = default;

  [[nodiscard]] virtual Features features() const = 0;

  /// A program that is not built yet.
  [[nodiscard]] virtual std::unique_ptr<Program> create(const Source& source) = 0;

  /// Built on first use, and kept as long as the device is open.
  [[nodiscard]] Program& program(const Source& source);

  /// Host memory that the device copies to and from at the link's speed, while the host goes on.
  [[nodiscard]] virtual std::shared_ptr<std::byte> pinned(std::size_t bytes) = 0;

  /// `texels` are on the host, row by row.
  [[nodiscard]] virtual std::unique_ptr<Image> image(const float* texels, int width,
                                                     int height) = 0;

 private:
  std::map<std::string, std::unique_ptr<Program>> programs_;
};

/// What the module `runtime-<back end>` provides.
class RuntimeModule {
 public:
  static constexpr const char* entry = "yoke_runtime_v1";

  virtual ~RuntimeModule() = default;
  [[nodiscard]] virtual std::unique_ptr<Runtime> make_runtime(Device& device) = 0;

  /// Compiles for an architecture such as "sm_90", with no device at hand, and returns the code.
  /// Throws `DeviceError`, and so does a back end that cannot.
  [[nodiscard]] virtual std::string compile(const std::string& whole_text,
                                            const std::string& architecture) = 0;
};

/// Throws `DeviceError` for a device that has none, such as the CPU.
Runtime& runtime_for(Device& device);

}  // namespace yoke::device
