#include "io/detect.hpp"

#include <array>

namespace yoke::io {
namespace {

struct UnsupportedFormat {
  std::string_view start;
  std::string_view advice;
};

constexpr auto lookalikes = std::to_array<UnsupportedFormat>({
    {"version https://git-lfs", "this is a Git LFS pointer, not the data; run `git lfs pull`"},
    {"<", "this is a web page or XML, not the data; its download may have failed"},
    {"MATLAB", "this is a MATLAB file; save the data as text, or as Matrix Market"},
    {"\x89HDF", "this is an HDF5 file; save the data as text, .npy or .npz"},
});

}  // namespace

void refuse_unsupported(std::string_view opening, const Job& job) {
  for (const UnsupportedFormat& lookalike : lookalikes) {
    if (opening.starts_with(lookalike.start)) job.reject(1, lookalike.advice);
  }
}

}  // namespace yoke::io
