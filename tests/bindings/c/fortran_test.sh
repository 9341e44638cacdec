#!/usr/bin/env bash
# fortran_test.sh NAME BUILD: the module is standard Fortran, and gives the right answers.
set -euo pipefail
# shellcheck source=tests/packaging/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../packaging/common.sh"

test_module_agrees_with_the_intrinsics() {
  need gfortran
  gfortran -std=f2018 -Wall -Wextra -pedantic -Werror -fcheck=bounds,pointer \
    "$build/include/yoke.f90" "$root/tests/bindings/c/module_test.f90" -o module-test \
    -L"$build/lib" -Wl,-rpath,"$build/lib" -Wl,--allow-shlib-undefined -lyoke-c
  ./module-test
}

"test_${1:?the name of a test}"
