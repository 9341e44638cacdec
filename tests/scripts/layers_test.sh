#!/usr/bin/env bash
# layers_test.sh NAME: a file may include only from its own folder and from those below it.
set -euo pipefail
root=$(realpath "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../..")

# From the top down.
layers=(
  apps compat bindings
  tools/{report,burn,check,suite,hpl,verify,plot,telemetry,gallery,cli,io}
  src/{bsde,pricing,fft,dense}
  src/sparse/{numeric,symbolic,ordering,transpose,matrix}
  src/{comm,device,core}
  include/yoke
)

# upward_includes TREE: a line for each include that points up, and for each file in no layer.
upward_includes() {
  (cd "$1" && grep -rHE --include='*.'{cpp,hpp,cu,cuh} '^#include "|^namespace ' apps bindings compat include src tools) |
    awk -F '"' -v layers="${layers[*]}" '
      function depth(path,  k) {
        for (k = 1; k <= count; ++k) if (index(path, layer[k] "/") == 1) return k
      }
      BEGIN { count = split(layers, layer, " ") }
      { file = substr($1, 1, index($1, ":") - 1) }
      !depth(file) && !seen[file]++ { print file " is in no layer" }
      $1 ~ /#include/ {
        target = depth("tools/" $2) + depth("src/" $2) + depth("include/" $2)
        if ($2 ~ /^\.\./ || (target && target < depth(file))) print file " includes " $2
      }'
}

test_no_include_points_up() {
  diff /dev/null <(upward_includes "$root" || echo "the search failed")
}

# A machine with no GPU never calls the CUDA modules, and so would miss a name that differs.
test_modules_export_the_entries_that_their_interfaces_name() {
  names_in() { grep -rhE "$1" "$root"/{src,tools} | grep -oE 'yoke_[a-z_]+_v[0-9]+' | sort -u; }
  [[ -n $(names_in ' entry = "') ]]
  diff <(names_in ' entry = "') <(names_in '^extern "C" ')
}

test_an_include_that_points_up_is_found() {
  tree=$(mktemp -d)
  trap 'rm -rf "$tree"' EXIT
  mkdir -p "$tree"/{apps,bindings,compat,include,src/{fft,new},tools/io}
  printf '#include "%s"\n' core/a.hpp io/b.hpp own.hpp >"$tree/src/fft/x.cpp"
  printf '#include "%s"\n' fft/c.hpp yoke/fft.hpp plot/d.hpp >"$tree/tools/io/y.hpp"
  echo 'namespace yoke {}' >"$tree/src/new/z.cpp"
  diff - <(upward_includes "$tree" | sort) <<END
src/fft/x.cpp includes io/b.hpp
src/new/z.cpp is in no layer
tools/io/y.hpp includes plot/d.hpp
END
}

"test_${1:?the name of a test}"
