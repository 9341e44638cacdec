# shellcheck shell=bash
# Installs the system's packages, as root or through sudo.

is_root() { [[ $(id -u) == 0 ]]; }

is_administrator() { [[ " $(id -Gn) " =~ \ (sudo|wheel|admin)\  ]]; }

# The build's standard input is not the terminal, even if there is one.
user_agrees() {
  local answer
  printf 'yoke: go ahead? [Y/n] ' >&2
  read -r answer </dev/tty && [[ $answer != [Nn]* ]]
}

# Only an administrator at a terminal is asked for a password: on a cluster, a refused sudo is
# reported to the staff.
can_sudo() {
  sudo -n apt-get --version &>/dev/null && return
  [[ -t 2 ]] && is_administrator && sudo -v -p 'yoke: sudo needs the password of %p: '
}

# may_install PACKAGE...: says what sudo would install before calling it, and at a terminal asks.
# A refusal is kept, so that nobody is asked again.
may_install() {
  have apt-get && [[ -z ${apt_refused-} ]] || return
  is_root && return
  if have sudo; then
    say "to be installed with sudo apt-get, if you may use it: $*"
    { [[ ! -t 2 ]] || user_agrees; } && can_sudo && return
  fi
  apt_refused=true
  return 1
}

apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -y -o DPkg::Lock::Timeout=300 "$@")
  if is_root; then "${command[@]}"; else sudo "${command[@]}"; fi
}

# One unreachable source fails the update, yet the others may well have what we need.
apt_update_once() {
  [[ -n ${apt_updated-} ]] || apt_get update &>/dev/null || true
  apt_updated=true
}

# apt_install NAME...
apt_install() {
  local packages
  mapfile -t packages < <(packages_of apt "$@")
  ((${#packages[@]})) && may_install "${packages[@]}" || return
  say "installing with apt: ${packages[*]}"
  apt_update_once
  quietly apt_get install --no-install-recommends --no-remove "${packages[@]}"
}

# The distribution's toolkit depends on a driver's libraries. Where those are not the ones that
# are already installed, it would leave the GPU unusable.
apt_has_safe_cuda() {
  local plan
  have apt-get || return
  if is_root; then apt_update_once; fi
  plan=$(apt-get --simulate --no-install-recommends install nvidia-cuda-toolkit 2>&1) || return
  grep -qE '^Inst nvidia-cuda-toolkit \(1[2-9]\.' <<<"$plan" &&
    ! grep -qE '^(Remv |Inst (libcuda1|libnvidia-(compute|ml1)|nvidia-(driver|kernel)))' <<<"$plan"
}
