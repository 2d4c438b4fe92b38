# shellcheck shell=bash
# Installs what is missing, for the scripts that source this file.

tools_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/build/tools

say() { printf 'warpsafe: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 1
}

have() { command -v "$1" >/dev/null; }

# apt_install PACKAGE...: installs those that are absent, or names them where there is no apt.
apt_install() {
  have apt-get || die "missing, by their Debian names: $*. Install them and run this again."
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *' ok installed' ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    have sudo || die "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing with apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
    "${missing[@]}" >&2
}

# pip_install NAME REQUIREMENT...: installs them once, into build/tools/NAME.
pip_install() {
  local home=$tools_dir/$1
  shift
  [[ -e $home/requirements && $(<"$home/requirements") == "$*" ]] && return
  python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv ca-certificates
  say "installing with pip into $home: $*"
  python3 -m venv --clear "$home"
  "$home/bin/pip" install --quiet "$@" >&2
  echo "$*" >"$home/requirements"
}
