#include "module.hpp"

#include <nanobind/stl/string_view.h>

#include <memory>

#include "arrays.hpp"
#include "core/array.hpp"
#include "core/units.hpp"
#include "core/version.hpp"
#include "yoke/sparse_solver.hpp"

namespace yoke::python {
namespace {

/// Raises the class of this name in `yoke._errors`. A message may quote part of a character.
template <class... Arguments>
void set_error(const char* name, const Error& error, Arguments... arguments) {
  const nb::object type = nb::module_::import_("yoke._errors").attr(name);
  const nb::object message = nb::bytes(error.what()).attr("decode")("utf-8", "replace");
  PyErr_SetObject(type.ptr(), type(message, arguments...).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    if (PyErr_Occurred() != nullptr) return;  // the exception of a signal's handler stands
    if (const auto* singular = dynamic_cast<const RankDeficientError*>(&error)) {
      set_error("SingularMatrixError", error, singular->nullity());
    } else if (dynamic_cast<const SingularMatrixError*>(&error) != nullptr) {
      set_error("SingularMatrixError", error);
    } else if (dynamic_cast<const NumericalError*>(&error) != nullptr) {
      set_error("NumericalError", error);
    } else if (dynamic_cast<const InputError*>(&error) != nullptr) {
      set_error("InputError", error);
    } else if (dynamic_cast<const MemoryError*>(&error) != nullptr) {
      PyErr_SetString(PyExc_MemoryError, error.what());
    } else {
      set_error("DeviceError", error);
    }
  }
}

/// An uninitialized vector of the type of `like`, in the pages that the library keeps.
nb::ndarray<nb::numpy> empty_vector(std::size_t size, const Input& like) try {
  using Bytes = Array<std::byte>;
  auto bytes = std::make_unique<Bytes>(size * like.itemsize());
  const nb::capsule owner(bytes.get(), [](void* own) noexcept { delete static_cast<Bytes*>(own); });
  return {bytes.release()->data(), {size}, owner, {}, like.dtype()};
} catch (const std::bad_alloc&) {
  throw MemoryError("the result needs " + format_bytes(real_product(size, like.itemsize())) +
                    ", which the host does not have");
}

void bind(nb::module_& module) {
  nb::set_leak_warnings(false);  // a daemon thread keeps its context until the process ends
  nb::register_exception_translator(translate);
  module.attr("version") = version();
  module.def("empty_vector", empty_vector);
  bind_context(module);
  bind_solvers(module);
  bind_factor_uses(module);
  bind_transpose(module);
  bind_fft(module);
  bind_finance(module);
  bind_pricing(module);
}

}  // namespace
}  // namespace yoke::python

NB_MODULE(_native, module) {
  yoke::python::bind(module);
}
