#pragma once

// The BLAS that the peers call.

#include <dlfcn.h>
#include <fmt/format.h>
#include <omp.h>

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "core/arithmetic.hpp"

// The trailing arguments are the lengths of the character arguments.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
                       const double*, const int*, const double*, const int*, const double*, double*,
                       const int*, std::size_t, std::size_t);

namespace yoke::bench::peer_blas {

struct Identity {
  std::string name;        ///< the library and its version
  std::string kernel_set;  ///< the CPU generation that it chose its kernels for; empty if unknown
};

/// The file of the BLAS that our calls reach. A process may have several, as Python's often does.
inline const char* library_file() {
  Dl_info library{};
  dladdr(dlsym(RTLD_DEFAULT, "dgemm_"), &library);
  return library.dli_fname != nullptr ? library.dli_fname : "unknown";
}

/// A vendor's extension, or null if that BLAS is another vendor's.
template <class Signature>
Signature* extension(const char* name) {
  static void* const library = dlopen(library_file(), RTLD_LAZY | RTLD_NOLOAD);
  return reinterpret_cast<Signature*>(dlsym(library, name));
}

inline std::string first_words(std::string_view text, int count) {
  std::size_t end = 0;
  for (int word = 0; word < count && end != std::string_view::npos; ++word) {
    end = text.find(' ', end + 1);
  }
  return std::string(text.substr(0, end));
}

inline Identity identify() {
  if (auto* config = extension<const char*()>("openblas_get_config")) {
    return {first_words(config(), 2), extension<const char*()>("openblas_get_corename")()};
  }
  if (auto* describe = extension<void(char*, int)>("MKL_Get_Version_String")) {
    std::array<char, 256> buffer{};
    describe(buffer.data(), buffer.size() - 1);
    const std::string_view text = buffer.data();
    const std::size_t version = text.find("Version ") + std::string_view("Version ").size();
    return {
        fmt::format("MKL {}", text.substr(version, text.find_first_of(" -", version) - version)),
        ""};
  }
  if (auto* version = extension<const char*()>("bli_info_get_version_str")) {
    auto* architecture = extension<int()>("bli_arch_query_id");
    auto* name_of = extension<const char*(int)>("bli_arch_string");
    const bool known = architecture != nullptr && name_of != nullptr;
    return {fmt::format("BLIS {}", version()), known ? name_of(architecture()) : ""};
  }
  return {library_file(), ""};
}

inline void set_thread_count(int count) {
  static auto* const openblas = extension<void(int)>("openblas_set_num_threads");
  static auto* const mkl = extension<void(int)>("MKL_Set_Num_Threads");
  static auto* const blis = extension<void(Index)>("bli_thread_set_num_threads");
  if (openblas != nullptr) {
    // An OpenBLAS that was built with OpenMP would also change this thread's own OpenMP setting.
    const int openmp_threads = omp_get_max_threads();
    openblas(count);
    omp_set_num_threads(openmp_threads);
  } else if (mkl != nullptr) {
    mkl(count);
  } else if (blis != nullptr) {
    blis(count);
  }
}

}  // namespace yoke::bench::peer_blas
