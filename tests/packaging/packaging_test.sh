#!/usr/bin/env bash
# packaging_test.sh NAME BUILD: what users get from a finished build, tried outside the checkout.
set -euo pipefail
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
root=$(dirname "$(dirname "$here")")
build=${2:?the build folder}
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "FAILED: $*"
  exit 1
}
skip() {
  echo "skipped: $*"
  exit 77
}
need() { command -v "$1" >/dev/null || skip "$1 is not installed"; }
expect() { grep -qE -e "$2" "$1" || fail "no '$2' in: $(<"$1")"; }
reject() { ! grep -E -e "$2" "$1" || fail "'$2' in $1"; }

# A C client cannot start with a library that has the sanitizers, and a .deb cannot name them.
[[ ${CXXFLAGS-} != *-fsanitize=* ]] || skip "this build has sanitizers"

# The installation is moved, so nothing in it may depend on where it was put.
install_and_move() {
  cmake --install "$build" --prefix "$scratch/first" >/dev/null
  prefix=$scratch/moved
  mv first "$prefix"
  libdir=$(dirname "$(find "$prefix" -name libyoke.so)")
}

# expect_working_program PREFIX
expect_working_program() {
  local file status=0
  find "$1" -type f \( -path '*/bin/*' -o -name '*.so*' \) | while read -r file; do
    ldd "$file" | grep -E 'libyoke|not found' | grep -vF "=> $1/" && fail "$file looks elsewhere"
    true
  done
  "$1/bin/yoke" devices >devices.txt
  for module in cuda opencl mpi; do
    [[ ! -f $build/lib/yoke/$module.so ]] || reject devices.txt "module .*$module\.so"
  done
  # A machine that is busy with other tests gives right answers, at rates that may not pass.
  "$1/bin/yoke" check --quick --json >check.json || status=$?
  ((status == 0 || status == 4)) || fail "yoke check exits with $status"
  expect check.json '"status": ?"(pass|unchecked|slow)"'
}

# expect_answers DENSE_LU SPARSE_CHOLESKY CHOLMOD: the examples' programs; - for none.
expect_answers() {
  printf '%s\n' '%%MatrixMarket matrix coordinate real symmetric' '2 2 3' '1 1 4' '2 1 2' '2 2 10' >a.mtx
  "$1" >out
  expect out '^x = 1 2$'
  [[ $2 == - || $("$2") == $'x = 1 2\nx = 3 4' ]] || fail "$2 gives other answers"
  [[ $3 == - || $("$3" a.mtx) == '|x| = 0.222222, '* ]] || fail "$3 gives other answers"
}

test_examples_give_their_answers_and_the_docs_quote_them() {
  local example
  expect_answers "$build"/bin/example-{dense-lu,sparse-cholesky,cholmod}
  [[ $("$build"/bin/example-sparse-solver) == $'x = 1 2\nnegative: 1\nx = 3 4' ]] ||
    fail "example-sparse-solver gives other answers"
  [[ $("$build"/bin/example-fft) == $'bin 50\ncrest 0.975528' ]] || fail "example-fft gives other answers"
  for example in "$root"/examples/*.c*; do
    [[ $(cat "$root"/docs/*.md) == *"$(<"$example")"* ]] || fail "no page quotes $example as it is"
  done
}

test_libraries_export_only_the_public_api() {
  local name
  install_and_move
  readelf -d "$libdir/libyoke.so" >dynamic
  expect dynamic 'SONAME.*libyoke\.so\.0\]'
  nm -DC --defined-only "$libdir/libyoke.so" | cut -c 20- |
    sed -E 's/^(typeinfo name|typeinfo|vtable) for //; s/^(yoke::\w+).*/\1/' | sort -u >exported
  expect exported '^yoke::Cholesky$'
  while read -r name; do
    grep -qE "YOKE_API .*\b${name#yoke::}\b" "$prefix"/include/yoke/*.hpp || fail "$name is exported"
  done <exported

  # Every function has both of CHOLMOD's names, and nothing else is there.
  diff <(nm -D --defined-only "$libdir/libyoke-cholmod.so" | awk '{ print $3 }' | sort) \
    <(awk '$3 == "yoke_" $2 { print $3 }' "$prefix"/include/yoke-cholmod/yoke_cholmod/names.h | sort)
}

test_libraries_link_no_archive_sound_or_text_library() {
  local library
  for library in "$build"/lib/libyoke{,-core,-cholmod}.so; do
    readelf -d "$library" >dynamic
    expect dynamic 'NEEDED.*libc\.so'
    reject dynamic 'NEEDED.*lib(archive|sndfile|icu)'
    nm -D "$library" >symbols
    reject symbols ' (archive_(read|write)_|sf_open|ucnv_)'
  done
}

test_cmake_project_builds_against_an_installation() {
  install_and_move
  cmake -S "$prefix/share/doc/yoke/examples" -B consumer -G Ninja -DCMAKE_PREFIX_PATH="$prefix"
  cmake --build consumer
  expect_answers consumer/example-{dense-lu,sparse-cholesky,cholmod}
}

# shellcheck disable=SC2046  # pkg-config prints several words
test_pkg_config_serves_c_and_cpp() {
  local strict
  read -ra strict <<<"-Wall -Wextra -pedantic-errors -Werror ${LDFLAGS-}"
  install_and_move
  export PKG_CONFIG_PATH=$libdir/pkgconfig
  cp "$root"/examples/{cholmod_solve.c,dense_lu.cpp} .
  "$CXX" -std=c++20 "${strict[@]}" dense_lu.cpp -o lu $(pkg-config --cflags --libs yoke)
  "$CC" -std=c99 "${strict[@]}" cholmod_solve.c -o c $(pkg-config --cflags --libs yoke-cholmod)
  "$CXX" -x c++ -std=c++11 "${strict[@]}" cholmod_solve.c -o cpp $(pkg-config --cflags --libs yoke-cholmod)
  expect_answers ./lu - ./c
  expect_answers ./lu - ./cpp
  [[ ! -e $prefix/include/cholmod.h ]] || fail "cholmod.h would hide CHOLMOD's own"
}

# completions WORD...: what bash offers for the last of the words after yoke.
completions() {
  COMP_WORDS=(yoke "$@")
  COMP_CWORD=$#
  _yoke "$prefix/bin/yoke" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
  printf '%s\n' "${COMPREPLY[@]}"
}

test_man_page_and_completion_know_every_command_and_option() {
  local commands command option
  need groff
  install_and_move
  # shellcheck source=packaging/yoke.bash
  source "$prefix/share/bash-completion/completions/yoke"
  groff -man -ww -Tascii -P-cbou -rLL=300n "$prefix/share/man/man1/yoke.1" >page 2>warnings
  reject warnings .

  commands=$("$prefix/bin/yoke" nonsense 2>&1 | sed -E 's/.*the commands are ([^(]*).*/\1/; s/,//g') || true
  [[ $(completions "" | xargs) == "$(xargs <<<"$commands")" ]] || fail "not offered: $commands"
  for command in $commands; do
    sed -n "/^   yoke $command\$/,/^ *Example:/p" page >section
    completions --quiet "$command" - >offered
    for option in $("$prefix/bin/yoke" "$command" --help | grep -oP '^ +(-\w, *)?\K--[\w-]+'); do
      expect section "$option\b"
      expect offered "^$option\$"
    done
    expect offered '^--json$'
  done
  [[ $(completions solve --device c | xargs) == "cpu cuda" ]] || fail "no devices are offered"
  [[ -z $(completions solve "") ]] || fail "file names are not left to the shell"
}

test_tarball_runs_elsewhere() {
  cpack --config "$build/CPackConfig.cmake" -G TGZ -B packages
  tar -xf packages/yoke-*.tar.gz
  expect_working_program "$(echo "$scratch"/yoke-*)"
}

test_deb_runs_elsewhere_and_does_not_need_cuda() {
  local library
  need dpkg-shlibdeps
  ldd "$build/bin/yoke" | awk '$3 ~ /^\// && !/libyoke/ { print $3 }' >libraries
  ! grep -qvE '^/(usr/)?lib' libraries || skip "this build uses libraries from outside the system"
  cpack --config "$build/CPackConfig.cmake" -G DEB -B packages
  dpkg-deb --field packages/yoke_*.deb Depends >depends
  for library in libc6 'libstdc\+\+6' libhwloc libfmt zlib1g blas; do expect depends "$library"; done
  reject depends 'cuda|cublas|cholmod|yoke'
  dpkg-deb --field packages/yoke_*.deb Suggests >suggests
  [[ ! -f $build/lib/yoke/cuda.so ]] || expect suggests 'cudart.*cublas'
  dpkg-deb --extract packages/yoke_*.deb unpacked
  expect_working_program "$scratch/unpacked/usr"
}

test_an_mpi_without_its_headers_counts_as_missing() {
  mkdir -p mpi/bin mpi/lib
  touch mpi/lib/libmpi.so
  cat >mpi/bin/mpicxx <<END
#!/bin/sh
[ "\$1" = -show ] && echo c++ -I$scratch/mpi/include -L$scratch/mpi/lib -lmpi
END
  chmod +x mpi/bin/mpicxx
  env -u MPI_HOME -u I_MPI_ROOT PATH="$scratch/mpi/bin:$PATH" \
    cmake -S "$root/scripts/probe" -B probe -G Ninja -DNAMES=MPI >out
  expect out 'No usable MPI: .*/mpi/bin/mpicxx has no mpi\.h'
  expect probe/missing.txt '^MPI$'
}

# It builds the library again, so it is unoptimized, without CUDA, and left to CI.
test_parent_project_fetches_from_git() {
  [[ -n ${YOKE_TEST_FETCH-} ]] || skip "YOKE_TEST_FETCH is not set"
  export CCACHE_BASEDIR=$scratch CCACHE_NOHASHDIR=true CXXFLAGS=
  cp -r "$here/parent" .
  cmake -S parent -B consumer -G Ninja -DURL="file://$root" -DTAG="$(git -C "$root" rev-parse HEAD)" \
    -DCMAKE_BUILD_TYPE=None -DYOKE_CUDA=OFF -DCMAKE_CXX_COMPILER_LAUNCHER="$(type -P ccache)" \
    -DCMAKE_DISABLE_FIND_PACKAGE_{GTest,CLI11,nlohmann_json,LibArchive,ICU}=ON --no-warn-unused-cli
  ninja -C consumer -t commands app c-app | grep -E 'app\.dir/.* -c ' >compiling
  expect compiling 'dense_lu.cpp'
  reject compiling ' -W| -fopenmp|yoke-src/(src|tools)'
  ninja -C consumer -t targets all >buildable
  reject buildable 'test-|_program|example-'
  ctest --test-dir consumer -N >tests
  expect tests 'Total Tests: 0'
  cmake --install consumer --prefix installed
  [[ ! -e installed ]] || fail "yoke is installed with its parent"

  cmake --build consumer --target app
  expect_answers consumer/app - -
}

"test_${1:?the name of a test}"
