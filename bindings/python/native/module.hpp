#pragma once

// The parts of `yoke._native`. It is private: the package checks and converts each argument, and
// allocates each result with the caller's own array library.

#include <nanobind/nanobind.h>

namespace yoke::python {

namespace nb = nanobind;

void bind_context(nb::module_& module);
void bind_solvers(nb::module_& module);
void bind_factor_uses(nb::module_& module);
void bind_transpose(nb::module_& module);
void bind_fft(nb::module_& module);
void bind_finance(nb::module_& module);
void bind_pricing(nb::module_& module);

}  // namespace yoke::python
