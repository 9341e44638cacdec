# shellcheck shell=bash
# Completion for yoke. It asks the program's own --help, and leaves file names to the shell.

# _yoke_help PROGRAM [COMMAND]: the left column, which has the names.
_yoke_help() { "$@" --help 2>/dev/null | sed -nE '/^Example/q; s/^(.{0,29}).*/\1/p'; }

_yoke_commands() {
  _yoke_help "$1" | sed -nE '/^(Subcommands|SUBCOMMANDS):/,$ s/^  ([a-z]+).*/\1/p'
}

_yoke() {
  local program=${1/#\~/$HOME} current=$2 previous=$3 commands command="" word choices=""
  commands=$(_yoke_commands "$program")
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ -z $command ]] && grep -qxF -e "$word" <<<"$commands"; then command=$word; fi
  done

  if [[ $previous == --device ]]; then
    choices="auto cpu cuda"
  elif [[ $current == -* ]]; then
    choices=$(_yoke_help "$program" ${command:+"$command"} | grep -oE -e '--[a-z0-9-]+')
  elif [[ -z $command && $previous != -o && $previous != --output ]]; then
    choices=$commands
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}

complete -o default -F _yoke yoke
