#!/usr/bin/env bash
# wheel_test.sh NAME PYTHON [CMAKE OPTION...]: what pip makes of the project, tried outside the
# checkout. Each builds the library again, so they are left to CI.
set -euo pipefail
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
root=$(realpath "$here/../../..")
python=${2:?the Python that has the tools}
PATH=${python%/*}:$PATH
export CMAKE_ARGS="${*:3}"
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "FAILED: $*"
  exit 1
}
if [[ -z ${YOKE_TEST_FETCH-} ]]; then
  echo "skipped: YOKE_TEST_FETCH is not set"
  exit 77
fi

# With a build folder at the same depth as build/, ccache has the library's objects already.
pip_options=(--quiet --no-deps --no-build-isolation "--config-settings=build-dir=build-wheel")

run_tests() {
  [[ $(PYTHONPATH=site python -c 'import yoke; print(yoke.__file__)') == "$scratch"/site/* ]] ||
    fail "another yoke was imported"
  [[ -f site/yoke/py.typed && -s site/yoke/_native.pyi ]] || fail "the types are missing"
  PYTHONPATH=site python -m pytest -q "$here"/test_{docs,transpose}.py -k 'not torch'
}

test_a_repaired_wheel_needs_no_package_of_the_system() {
  "$root/scripts/build-wheel" dist "${pip_options[@]}"
  pip install "${pip_options[@]}" --target site dist/*.whl
  run_tests
  ldd site/yoke/_native*.so | awk '$3 ~ /^\// { print $3 }' | grep -v "^$scratch/" >outside
  ! grep -vE '/lib(c|m|dl|pthread|stdc\+\+|gcc_s|z)\.so' outside || fail "it needs these of the system"

  [[ -f site/yoke/lib/yoke/cuda.so ]] || return 0
  ln -s "$(python -c 'import site; print(site.getsitepackages()[0])')/nvidia" site
  for module in site/yoke/lib/yoke/*cuda.so; do
    ! env -u LD_LIBRARY_PATH ldd "$module" | grep -E 'libcu|libnv' | grep -v '/nvidia/' ||
      fail "$module does not find these in NVIDIA's wheels"
  done
}

test_pip_installs_from_a_git_url() {
  # pip clones into a new folder in TMPDIR, to which ccache's paths are then relative.
  CCACHE_BASEDIR=$scratch TMPDIR=$scratch pip install "${pip_options[@]}" --target site \
    "git+file://$root@$(git -C "$root" rev-parse HEAD)"
  run_tests
}

"test_${1:?the name of a test}"
