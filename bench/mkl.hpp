#pragma once

// MKL is loaded from the loader's path when the program runs, so that nothing links it.

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <string>

#include "yoke/error.hpp"

namespace yoke::bench {

template <class Signature>
Signature& mkl_function(const char* name) {
  static void* const library = [] {
    setenv("MKL_THREADING_LAYER", "GNU", 0);  // GCC's OpenMP, which this program has
    return dlopen("libmkl_rt.so.3", RTLD_NOW | RTLD_LOCAL);
  }();
  if (library == nullptr)
    throw ResourceError("libmkl_rt.so.3 is not on the loader's path; `pip install mkl` has it");
  return *reinterpret_cast<Signature*>(dlsym(library, name));
}

inline std::string mkl_version() {
  std::array<char, 200> text{};
  mkl_function<void(char*, int)>("MKL_Get_Version_String")(text.data(), text.size() - 1);
  return text.data();
}

}  // namespace yoke::bench
