# shellcheck shell=bash disable=SC2034  # the tests use the variables
# The start of a script that is run as SCRIPT NAME BUILD. It goes on in an empty folder.
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
root=$(dirname "$(dirname "$here")")
build=${2:?the build folder}
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

fail() {
  echo "FAILED: $*"
  exit 1
}
skip() {
  echo "skipped: $*"
  exit 77
}
need() { command -v "$1" >/dev/null || skip "$1 is not installed"; }
need_permission_to_fetch() { [[ -n ${YOKE_TEST_FETCH-} ]] || skip "YOKE_TEST_FETCH is not set"; }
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
