#!/usr/bin/env bash
# clients_test.sh NAME BUILD: other projects' programs, unpatched, on an installed yoke. They are
# downloaded, and kept in the user's cache.
set -euo pipefail
# shellcheck source=tests/packaging/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

need_permission_to_fetch
need python3
cache=${XDG_CACHE_HOME:-$HOME/.cache}/yoke/clients
export PYTHONDONTWRITEBYTECODE=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1
export OPENBLAS_NUM_THREADS=1 # NumPy's threads spin for long while other tests have the cores

# prepare NAME KEY COMMAND...: sets `kept` to a folder that COMMAND has filled, now or in an earlier
# run with the same KEY.
prepare() {
  kept=$cache/$1-$(sha256sum <<<"$2" | cut -c 1-12)
  mkdir -p "$cache"
  (
    flock 9
    [[ ! -e $kept/complete ]] || exit 0
    rm -rf "$kept"
    "${@:3}"
    touch "$kept/complete"
  ) 9>"$cache/$1.lock"
}

install_in_python() {
  python3 -m venv "$kept"
  "$kept/bin/pip" install "$@"
}

install_for_clients() {
  install_and_move
  export PKG_CONFIG_PATH=$libdir/pkgconfig
}

# Ipopt

prepare_casadi() {
  install_for_clients
  pardisodir=$(pkg-config --variable=pardisodir yoke)
  prepare casadi "3.8.2 $(python3 -V)" install_in_python casadi==3.8.2 numpy
  python=$kept/bin/python
}

compare_with_mumps() { PYTHONPATH=$root/bench/ipopt "$python" "$root/tests/compat/ipopt/ipopt_test.py" "$@"; }

test_casadi_reaches_the_optima_of_mumps() {
  prepare_casadi
  compare_with_mumps "$pardisodir/libpardiso.so"

  # shellcheck disable=SC2016  # these backquotes are Markdown's
  sed -n '/^```python/,/^```$/{/^```/!p}' "$root/docs/ipopt.md" >example.py
  LD_LIBRARY_PATH=$pardisodir "$python" example.py >out
  expect out '^yoke: factored 3 rows on '
  expect out '^\[0\.707107, 0\.707107\]$'
}

test_system_ipopt_reaches_the_optima_of_mumps() {
  pkg-config --exists ipopt || skip "Ipopt is not installed"
  prepare_casadi
  export LD_LIBRARY_PATH=$pardisodir${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  compare_with_mumps - "$(pkg-config --variable=libdir ipopt)/libipopt.so"
  "$python" "$root/bench/ipopt/control.py" --grid 8 mumps:amd yoke:cpu >out
  expect out '^\| yoke:cpu \| [0-9]+ \|'
}

install_conda_ipopt() { micromamba create --yes --quiet --prefix "$kept" --channel conda-forge ipopt=3.14; }

test_conda_ipopt_reaches_the_optima_of_mumps() {
  need micromamba
  prepare_casadi
  prepare ipopt 3.14 install_conda_ipopt
  # It needs a newer C++ library than the one that this Python would load first.
  LD_PRELOAD=$kept/lib/libstdc++.so.6 compare_with_mumps "$pardisodir/libpardiso.so" "$kept/lib/libipopt.so"
}

# cholmod.h

expect_to_load_yoke() {
  local file
  file=$("$kept/bin/python" -c "import $1 as module; print(module.__file__)")
  ldd "$file" >libraries
  expect libraries "libyoke-cholmod\.so\.0 => $prefix/"
  reject libraries 'libcholmod'
  nm -D --undefined-only "$file" >symbols
  expect symbols ' yoke_cholmod_'
  reject symbols ' cholmod_'
}

# follow_recipe RECIPE MODULE [SOURCE]: CVXOPT's tests are only in its source package.
follow_recipe() {
  install_in_python pytest
  PATH=$kept/bin:$PATH CFLAGS=-O0 bash -euc "$1"
  expect_to_load_yoke "$2"
  [[ -n ${3-} ]] || return 0
  "$kept/bin/pip" download --no-deps --no-binary "${3%%=*}" "$3"
  mkdir "$kept/source"
  tar -xf ./*.tar.gz -C "$kept/source" --strip-components 1
}

# prepare_client PACKAGE MODULE [SOURCE]: built by the commands in the docs, and built again when
# they or the header change.
prepare_client() {
  local recipe
  install_for_clients
  recipe=$(grep -E "^export (CPP|LD)FLAGS=|^pip install .*$1" "$root/docs/cholmod.md")
  prepare "$1" "$recipe $(python3 -V && cat "$libdir"/{pkgconfig/yoke-cholmod.pc,yoke-cholmod/*} \
    "$prefix"/include/yoke-cholmod/{*.h,*/*.h})" follow_recipe "$recipe" "${@:2}"
  export LD_LIBRARY_PATH=$libdir${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} # an earlier run's is gone
  expect_to_load_yoke "$2"
}

test_cvxopt_passes_its_own_tests() {
  "$CC" -E -x c - <<<'#include <suitesparse/umfpack.h>' >/dev/null || skip "UMFPACK is not installed"
  prepare_client cvxopt cvxopt.cholmod cvxopt==1.3.3
  cp -r "$kept"/source/{tests,examples} .
  "$kept/bin/python" -m pytest --quiet tests "$root/tests/compat/cvxopt_test.py" -p no:cacheprovider
}

test_scikit_sparse_passes_its_own_tests() {
  prepare_client scikit-sparse sksparse.cholmod
  "$kept/bin/python" -m pytest --quiet --pyargs sksparse -p no:cacheprovider
}

"test_${1:?the name of a test}"
