#!/usr/bin/env bash
# run_test.sh NAME: what ./run and ./run-tests decide, on a machine made of mocks. The PATH holds
# only those and the basic utilities, so nothing is really installed or built.
set -euo pipefail
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")

make_machine() {
  local utility
  machine=$(realpath "$(mktemp -d)")
  trap 'rm -rf "$machine"' EXIT
  project="$machine/a checkout"
  mkdir "$machine/bin" "$project"
  cp -r "$here"/../../{run,run-tests,scripts,cmake,environment.yml} "$project"
  for utility in awk bash cat cksum dirname env flock grep ln mkdir nproc paste readlink rm sed \
    sleep sort tail timeout touch tr xargs echo; do
    ln -s "$(type -P "$utility")" "$machine/bin"
  done
  touch "$machine/lacks"
  with c++ cmake ctest ninja pkg-config id apt-get sudo
  cd "$machine"
}

with() { for tool; do ln -s "$here/mock_tool.sh" "$machine/bin/$tool"; done; }
lacking() { printf '%s\n' "$@" >"$machine/lacks"; }

# invoke STATUS [VARIABLE=VALUE...] COMMAND...: leaves the files out, err and calls.
invoke() {
  local status=0
  : >calls
  env -i PATH="$machine/bin" MACHINE="$machine" "${@:2}" >out 2>err <<<input || status=$?
  ((status == $1)) || fail "exit status $status, expected $1"
}

fail() {
  echo "FAILED: $*"
  tail -v -n 50 out err calls
  exit 1
}
expect() { grep -qE -e "$2" "$1" || fail "no '$2' in $1"; }
reject() { ! grep -qE -e "$2" "$1" || fail "'$2' in $1"; }

test_program_gets_the_callers_folder_arguments_input_and_status() {
  invoke 4 MOCK_YOKE_STATUS=4 "$project/run" hpl "my file" ""
  [[ $(<out) == "$machine:[hpl][my file][]:input" ]] || fail "wrong standard output"
}

test_second_run_is_silent_and_checks_by_default() {
  invoke 0 "$project/run"
  reject calls '^(apt-get|sudo)'
  invoke 0 "$project/run"
  expect out '\[check\]'
  reject err .
  reject calls '^cmake'
}

test_product_does_not_need_test_libraries() {
  lacking GTest
  invoke 0 "$project/run"
  expect calls 'YOKE_TESTS=OFF -DYOKE_BENCH=OFF'
  invoke 3 "$project/run-tests"
  expect err libgtest-dev
}

test_alternating_commands_do_not_configure_again() {
  invoke 0 "$project/run"
  invoke 0 "$project/run-tests" -R Lu
  expect calls '^ctest .* -R Lu$'
  for command in run run-tests; do
    invoke 0 "$project/$command"
    reject calls '^cmake'
  done
}

test_root_installs_only_what_is_missing() {
  lacking fmt hwloc
  invoke 0 MOCK_UID=0 "$project/run"
  expect err 'installing with apt: libhwloc-dev libfmt-dev$'
  reject calls '^sudo'
}

test_sudo_is_used_where_allowed() {
  lacking fmt
  invoke 0 MOCK_SUDO_ALLOWED=1 "$project/run"
  expect calls '^sudo .* install .* libfmt-dev$'
}

test_packages_are_named_before_sudo_is_called() {
  lacking fmt
  # shellcheck disable=SC2016  # for the inner shell
  invoke 0 MOCK_SUDO_ALLOWED=1 bash -c '"$0" 2>>"$MACHINE/calls"' "$project/run"
  [[ $(grep -m 1 sudo calls) == "yoke: to be installed with sudo"*libfmt-dev ]] || fail "wrong order"
}

test_a_terminal_is_asked_before_sudo_is_called() {
  local script answer
  script=$(type -P script) || exit 77
  for answer in n y; do
    lacking fmt
    : >calls
    env -i PATH="$machine/bin" MACHINE="$machine" MOCK_SUDO_ALLOWED=1 SHELL="$BASH" \
      "$script" --quiet --command "'$project/run' </dev/null" /dev/null <<<$answer >out 2>err || true
    expect out 'go ahead'
    if [[ $answer == n ]]; then reject calls '^sudo'; else expect calls '^sudo .* libfmt-dev$'; fi
  done
}

test_conda_supplies_only_what_is_missing() {
  with micromamba
  lacking fmt
  invoke 0 "$project/run"
  expect calls '^micromamba create .* --override-channels --channel conda-forge fmt>=8$'
}

test_user_with_nothing_is_told_what_is_missing() {
  lacking fmt
  invoke 3 "$project/run"
  expect err 'apt-get install libfmt-dev$'
  reject out .
}

test_old_cmake_counts_as_missing() {
  invoke 3 MOCK_CMAKE_VERSION=3.9.6 "$project/run"
  expect err 'missing or too old: cmake '
}

test_optional_library_does_not_stop_the_build() {
  lacking rapidcheck
  invoke 0 "$project/run-tests"
  expect err 'without rapidcheck'
}

test_toolkit_is_fetched_only_for_a_gpu() {
  with micromamba
  lacking CUDA
  invoke 0 "$project/run"
  reject calls '^micromamba'
  with nvidia-smi
  invoke 0 "$project/run"
  expect calls '^micromamba .*cuda-version=12 cuda-nvcc'
  reject err 'CPU only'
}

test_apt_toolkit_is_taken_only_if_it_leaves_the_driver_alone() {
  local plan='Inst nvidia-cuda-toolkit (12.0.140 Ubuntu)'
  with nvidia-smi
  lacking CUDA
  invoke 0 MOCK_UID=0 MOCK_APT_PLAN="$plan"$'\nInst libnvidia-compute-535 (535)' "$project/run"
  expect err 'no usable CUDA toolkit'
  rm -r "$project/build"
  invoke 0 MOCK_UID=0 MOCK_APT_PLAN="$plan" "$project/run"
  expect err 'installing with apt: nvidia-cuda-toolkit'
}

test_architectures_keep_the_cache_and_a_module_replaces_it() {
  invoke 0 "$project/run"
  echo MY_OPTION >>"$project/build/CMakeCache.txt"
  invoke 0 CUDAARCHS=80 "$project/run"
  expect calls '^cmake .*/build -G Ninja$'
  expect "$project/build/CMakeCache.txt" MY_OPTION
  invoke 0 CUDAARCHS=80 MKLROOT=/opt/mkl "$project/run"
  reject "$project/build/CMakeCache.txt" MY_OPTION
}

test_failed_build_runs_nothing() {
  invoke 3 MOCK_BUILD_FAILS=1 "$project/run"
  reject calls '^yoke'
}

test_two_runs_at_once_build_once() {
  # shellcheck disable=SC2016  # for the inner shell
  invoke 0 MOCK_BUILD_SECONDS=0.5 bash -ec '"$0" & "$0"; wait $!' "$project/run"
  [[ $(grep -c '^ninja -j' calls) == 1 && $(grep -c '^yoke' calls) == 2 ]] || fail "wrong calls"
}

test_environment_file_lists_the_tables_packages() {
  diff <(awk '!/^#/ && $6 != "-" { print $6 }' "$project/scripts/dependencies.txt" |
    tr , '\n' | sort -u) \
    <(sed -nE '/^dependencies:/,$ s/^[ #]*- ([a-z0-9_-]+).*/\1/p' "$project/environment.yml" | sort)
}

make_machine
"test_${1:?the name of a test}"
