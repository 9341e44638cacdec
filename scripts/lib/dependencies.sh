# shellcheck shell=bash disable=SC2154  # the variables of common.sh
# Reads dependencies.txt, and finds out which of its rows this machine lacks.

table_rows() { grep -vE '^(#|$)' "$root/scripts/dependencies.txt"; }

# names_of KIND GROUP...
names_of() {
  table_rows | awk -v kind="$1" -v groups=" ${*:2} " \
    '$2 == kind && index(groups, " " $3 " ") { print $1 }'
}

# names_with_need required|optional NAME...
names_with_need() {
  table_rows | awk -v need="$1" -v names=" ${*:2} " \
    '$4 == need && index(names, " " $1 " ") { print $1 }'
}

# packages_of apt|conda NAME...
packages_of() {
  table_rows | awk -v source="$1" -v names=" ${*:2} " \
    'index(names, " " $1 " ") { print source == "apt" ? $5 : $6 }' |
    tr , '\n' | awk '$0 != "-" && !seen[$0]++'
}

has_compiler() {
  local compiler
  read -ra compiler <<<"${CXX:-c++}"
  "${compiler[@]}" -std=c++20 -fsyntax-only -x c++ - 2>/dev/null <<'END'
#include <span>
#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE < 11
#error
#endif
END
}

has_cmake() { have cmake && version_at_least 3.22 "$(cmake --version | awk 'NR == 1 { print $3 }')"; }

has_ipopt() { pkg-config --exists ipopt 2>/dev/null; }

has_pocl() { [[ -f /etc/OpenCL/vendors/pocl.icd ]]; }

# missing_tools GROUP...
missing_tools() {
  local name
  for name in $(names_of tool "$@"); do
    if have "has_$name"; then "has_$name"; else have "$name"; fi || echo "$name"
  done
}

# missing_libraries GROUP...: CMake is asked, so that whatever the build would find counts,
# be it from a module, MKLROOT or CMAKE_PREFIX_PATH.
missing_libraries() {
  local options
  read -ra options <<<"-G Ninja ${YOKE_CMAKE_ARGS-}"
  rm -rf "$state/probe"
  quietly cmake -S "$root/scripts/probe" -B "$state/probe" "${options[@]}" \
    -DNAMES="$(names_of library "$@" | paste -sd ';')" || die "CMake cannot use this toolchain"
  cat "$state/probe/missing.txt"
}
