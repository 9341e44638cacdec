# shellcheck shell=bash
# Turns a build folder's command lines, GCC's and nvcc's alike, into flags for Clang.

# unity_sources BUILD: the generated files that each include the sources of one folder.
unity_sources() { jq --raw-output '.[].file | select(test("/Unity/"))' "$1/compile_commands.json"; }

# translation_unit BUILD FILE: the generated file that includes FILE, or else FILE.
translation_unit() {
  { unity_sources "$1" | xargs -r -d '\n' grep -lF "\"$2\"" || true; } | grep -m 1 . || echo "$2"
}

# nearest_entry BUILD FILE: the folder and the command, a line each, that compile FILE. A file
# that the build does not compile (a header, a fuzz target) borrows those of its nearest neighbour.
nearest_entry() {
  jq --raw-output --arg file "$(translation_unit "$1" "$2")" --arg build "$1" --arg root "${root:?}" '
    def in_tree: if startswith($build) then $root + ltrimstr($build) else . end;
    def is_cuda: test("\\.cuh?$");
    def shared_length($other): explode as $a | ($other | explode) as $b
      | first(range($a | length) | select($a[.] != $b[.])) // ($a | length);
    (first(.[] | select(.file == $file))
      // (map(select((.file | is_cuda) == ($file | is_cuda))) | max_by(.file | in_tree | shared_length($file)))
      // empty)
    | .directory, .command' "$1/compile_commands.json"
}

# portable_flags FOLDER WORD...: only the flags that decide what the code means, one to a line.
portable_flags() {
  local folder=$1 words
  shift
  while (($#)); do
    case $1 in
      -isystem=*) printf '%s\n' -isystem "${1#*=}" ;;
      -isystem | -include) printf '%s\n' "$1" "$2" ;;
      -[DUI]* | -std=* | -fopenmp | -m*) printf '%s\n' "$1" ;;
      --options-file)
        eval "words=($(<"$folder/$2"))"
        portable_flags "$folder" "${words[@]}"
        ;;
    esac
    shift
  done
}

# Clang parses kernels in its host pass too, so one pass sees all but `#ifdef __CUDA_ARCH__`.
cuda_flags() {
  local nvcc toolkit
  nvcc=$(sed -n 's/^CMAKE_CUDA_COMPILER:[A-Z]*=//p' "$1/CMakeCache.txt")
  toolkit=$(dirname "$(dirname "$(readlink -f "$nvcc")")")
  printf '%s\n' -xcuda --cuda-host-only --offload-arch=sm_90 "--cuda-path=$toolkit" \
    -isystem "$toolkit/include/cccl" # from CUDA 13 on; nvcc adds it unasked
}

# clang_flags BUILD FILE: one to a line. Fails if the build compiles nothing in FILE's language.
clang_flags() {
  local folder command words
  { read -r folder && read -r command; } < <(nearest_entry "$1" "$2") || return
  eval "words=($command)" # the database quotes for a shell
  portable_flags "$folder" "${words[@]}"
  # GCC's omp.h will do. Clang's own cannot be installed beside that of another Clang.
  printf '%s\n' -idirafter "$(g++ -print-file-name=include)"
  case $2 in
    *.cu | *.cuh) cuda_flags "$1" ;;
    *.c) echo -xc ;;
    *) echo -xc++ ;;
  esac
}
