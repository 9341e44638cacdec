#!/usr/bin/env bash
# packaging_test.sh NAME BUILD: what users get from a finished build, tried outside the checkout.
set -euo pipefail
# shellcheck source=tests/packaging/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# expect_working_program PREFIX
expect_working_program() {
  local file status=0
  find "$1" -type f \( -path '*/bin/*' -o -name '*.so*' \) ! -name libcholmod.so | while read -r file; do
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

expect_c_answers() { [[ $("$1") == $'x = 1 2, on '*$'\nsingular\nbin 2 = 6' ]] || fail "$1 gives other answers"; }
expect_fortran_answers() { [[ $("$1") == $'x = 1.0 2.0\nsingular\nbin 2 = 6.0' ]] || fail "$1 gives other answers"; }

test_examples_give_their_answers_and_the_docs_quote_them() {
  local example
  expect_answers "$build"/bin/example-{dense-lu,sparse-cholesky,cholmod}
  [[ $("$build"/bin/example-sparse-solver) == $'x = 1 2\nnegative: 1\nx = 3 4' ]] ||
    fail "example-sparse-solver gives other answers"
  [[ $("$build"/bin/example-fft) == $'bin 50\ncrest 0.975528' ]] || fail "example-fft gives other answers"
  for example in "$root"/examples/*.{c,cpp,f90}; do
    [[ $(cat "$root"/docs/*.md) == *"$(<"$example")"* ]] || fail "no page quotes $example as it is"
  done
}

test_libraries_export_only_the_public_api() {
  local name
  install_and_move
  readelf -d "$libdir/libyoke.so" >dynamic
  expect dynamic 'SONAME.*libyoke\.so\.0\]'
  nm -D --defined-only "$libdir/libyoke.so" | cut -c 20- | c++filt --no-params |
    sed -E 's/^(typeinfo name|typeinfo|vtable) for //; s/^(yoke::\w+).*/\1/' | sort -u >exported
  expect exported '^yoke::Cholesky$'
  while read -r name; do
    grep -qE "YOKE_API .*\b${name#yoke::}\b" "$prefix"/include/yoke/*.hpp || fail "$name is exported"
  done <exported

  diff <(nm -D --defined-only "$libdir/libyoke-c.so" | awk '{ print $3 }' | sort) \
    <(grep -oP '\byoke_\w+(?=\()' "$prefix/include/yoke.h" | sort)

  # Every function has both of CHOLMOD's names, and nothing else is there.
  diff <(nm -D --defined-only "$libdir/libyoke-cholmod.so" | awk '{ print $3 }' | sort) \
    <(awk '$3 == "yoke_" $2 { print $3 }' "$prefix"/include/yoke-cholmod/yoke_cholmod/names.h | sort)
}

test_libraries_link_no_archive_sound_or_text_library() {
  local library
  for library in "$build"/lib/libyoke{,-core,-c,-cholmod}.so; do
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
  expect_c_answers consumer/example-c
  if command -v gfortran >/dev/null; then expect_fortran_answers consumer/example-fortran; fi
}

test_builds_that_ask_for_cholmod_get_ours_only_if_told_to() {
  install_and_move
  cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.22)
project(client C)
find_package(CHOLMOD QUIET CONFIG)
if(CHOLMOD_FOUND)
  add_executable(app $root/examples/cholmod_solve.c)
  target_link_libraries(app PRIVATE SuiteSparse::CHOLMOD)
endif()
END
  cmake -S . -B untold -G Ninja -DCMAKE_PREFIX_PATH="$prefix"
  reject untold/CMakeCache.txt yoke-cholmod
  cmake -S . -B told -G Ninja -DCHOLMOD_DIR="$libdir/yoke-cholmod"
  cmake --build told
  expect_answers "$build/bin/example-dense-lu" - told/app
  readelf -d told/app >dynamic
  expect dynamic 'NEEDED.*libyoke-cholmod'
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

  "$CC" -std=c99 "${strict[@]}" "$root/examples/solve_and_transform.c" -o own $(pkg-config --cflags --libs yoke-c)
  expect_c_answers ./own
}

# shellcheck disable=SC2046  # pkg-config prints several words
test_pkg_config_serves_fortran() {
  need gfortran
  install_and_move
  export PKG_CONFIG_PATH=$libdir/pkgconfig
  gfortran "$(pkg-config --variable=fortran_source yoke-c)" "$root/examples/solve_and_transform.f90" \
    -o app $(pkg-config --libs yoke-c)
  expect_fortran_answers ./app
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
  for library in libc6 'libstdc\+\+6' libhwloc libfmt zlib1g; do expect depends "$library"; done
  reject depends 'cuda|blas|cholmod|yoke'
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
  need_permission_to_fetch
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
