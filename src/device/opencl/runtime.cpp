// The module `runtime-opencl`: kernels compiled at run time, pinned memory and images.

#include <vector>

#include "device/opencl/binaries.hpp"
#include "device/opencl/device.hpp"
#include "device/program.hpp"
#include "yoke/export.hpp"

namespace yoke::opencl {
namespace {

class Kernel final : public device::Kernel {
 public:
  Kernel(const Device& device, cl_program program, const std::string& name)
      : device_(device),
        action_("launch " + name),
        kernel_(create("find the kernel " + name, clCreateKernel, program, name.c_str())) {}

 private:
  void launch(device::Queue& queue, device::Grid grid,
              std::span<const device::Argument> arguments) override {
    std::vector<Owned<cl_mem>> tails;  // a launch keeps what it uses
    for (cl_uint k = 0; const device::Argument& argument : arguments) {
      cl_mem buffer = argument.is_array ? buffer_at(argument, tails) : nullptr;
      check(clSetKernelArg(kernel_.get(), k++, argument.bytes,
                           argument.is_array ? &buffer : argument.value),
            action_);
    }
    const std::size_t local = grid.items;
    const std::size_t global = grid.groups * local;
    Queue::of(queue).submit(action_, [&](cl_command_queue handle, cl_event* event) {
      return clEnqueueNDRangeKernel(handle, kernel_.get(), 1, nullptr, &global, &local, 0, nullptr,
                                    event);
    });
  }

  cl_mem buffer_at(const device::Argument& argument, std::vector<Owned<cl_mem>>& tails) const {
    const void* const pointer = *static_cast<const void* const*>(argument.value);
    if (pointer == nullptr) return nullptr;
    const std::optional<Place> place = device_.find(pointer);
    if (!place) throw DeviceError("OpenCL cannot " + action_ + ": an array is not on the device");
    if (place->offset == 0) return place->buffer;
    const cl_buffer_region region{place->offset, place->bytes_left};
    return tails
        .emplace_back(create(action_, clCreateSubBuffer, place->buffer, CL_MEM_READ_WRITE,
                             CL_BUFFER_CREATE_TYPE_REGION, &region))
        .get();
  }

  const Device& device_;
  std::string action_;
  Owned<cl_kernel> kernel_;
};

class Program final : public device::Program {
 public:
  Program(const Device& device, device::Source source)
      : device_(device), id_(device.id()), source_(std::move(source)) {
    const std::string text = source_.whole_text();
    if (saves_programs()) save(source_, ".cl", text);
    if (const std::optional<std::string> binary = precompiled(source_)) {
      const std::size_t size = binary->size();
      const auto* bytes = reinterpret_cast<const unsigned char*>(binary->data());
      program_ = create("load the binary of " + source_.name, clCreateProgramWithBinary,
                        device.context(), 1, &id_, &size, &bytes, nullptr);
    } else {
      const char* characters = text.c_str();
      program_ = create("create a program", clCreateProgramWithSource, device.context(), 1,
                        &characters, nullptr);
    }
  }

  void build() override {
    // Some compilers print a count of their warnings.
    const cl_int status = clBuildProgram(program_.get(), 1, &id_, "-w", nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE) {
      throw DeviceError(
          "OpenCL cannot compile " + source_.name + ": " +
          query<std::string>(clGetProgramBuildInfo, program_.get(), id_, CL_PROGRAM_BUILD_LOG));
    }
    check(status, "build " + source_.name);
    if (saves_programs()) save(source_, ".bin", binary());
  }

  device::Kernel& kernel(const std::string& name) override {
    return kernels_.try_emplace(name, device_, program_.get(), name).first->second;
  }

 private:
  [[nodiscard]] std::string binary() const {
    std::string bytes(query<std::size_t>(clGetProgramInfo, program_.get(), CL_PROGRAM_BINARY_SIZES),
                      '\0');
    char* target = bytes.data();
    check(clGetProgramInfo(program_.get(), CL_PROGRAM_BINARIES, sizeof(target), &target, nullptr),
          "give a program's binary");
    return bytes;
  }

  const Device& device_;
  cl_device_id id_;
  device::Source source_;
  Owned<cl_program> program_;
  std::map<std::string, Kernel> kernels_;
};

class Image final : public device::Image {
 public:
  Image(const Device& device, const float* texels, int width, int height) {
    const cl_image_format format{CL_RGBA, CL_FLOAT};
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = width;
    shape.image_height = height;
    image_ = create("create an image", clCreateImage, device.context(),
                    CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &shape,
                    const_cast<float*>(texels));
  }

  [[nodiscard]] std::uint64_t handle() const override {
    return reinterpret_cast<std::uintptr_t>(image_.get());
  }

 private:
  Owned<cl_mem> image_;
};

class Runtime final : public device::Runtime {
 public:
  explicit Runtime(Device& device) : device_(device) {}

  [[nodiscard]] Features features() const override {
    cl_device_id id = device_.id();
    return {.doubles =
                query<std::string>(clGetDeviceInfo, id, CL_DEVICE_EXTENSIONS).find("cl_khr_fp64") !=
                std::string::npos,
            .images = query<cl_bool>(clGetDeviceInfo, id, CL_DEVICE_IMAGE_SUPPORT) == CL_TRUE};
  }

  std::unique_ptr<device::Program> create(const device::Source& source) override {
    return std::make_unique<Program>(device_, source);
  }

  std::shared_ptr<std::byte> pinned(std::size_t bytes) override { return device_.pinned(bytes); }

  std::unique_ptr<device::Image> image(const float* texels, int width, int height) override {
    return std::make_unique<Image>(device_, texels, width, height);
  }

 private:
  Device& device_;
};

class Module final : public device::RuntimeModule {
 public:
  std::unique_ptr<device::Runtime> make_runtime(device::Device& device) override {
    return std::make_unique<Runtime>(Device::of(device));
  }

  std::string compile(const std::string& /*whole_text*/,
                      const std::string& /*architecture*/) override {
    throw DeviceError("OpenCL compiles only for a device that is present");
  }
};

}  // namespace
}  // namespace yoke::opencl

extern "C" YOKE_API yoke::device::RuntimeModule* yoke_runtime_v1() {
  static yoke::opencl::Module module;
  return &module;
}
