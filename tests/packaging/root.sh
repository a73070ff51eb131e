# shellcheck shell=bash
# A Debian root file system that holds nothing but the base system, in $root. It is this system's
# release, it shares only the network and $work, and it is deleted when the script ends.

checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")

# Mounts and processes in namespaces of their own cannot outlive the script, however it ends.
if [[ -z ${WICK_PACKAGING_WORK-} ]]; then
  as_root=(env)
  [[ $(id -u) == 0 ]] || as_root=(sudo env)
  mkdir -p "$checkout/build"
  work=$(mktemp -d)
  trap '"${as_root[@]}" rm -rf --one-file-system "$work" "$work".*' EXIT
  "${as_root[@]}" WICK_PACKAGING_WORK="$work" unshare --mount --pid --fork --kill-child --mount-proc "$0" "$@"
  exit
fi
work=$WICK_PACKAGING_WORK
root=$work.root
trap 'echo "${0##*/}: failed at line $LINENO" >&2' ERR

# share FOLDER: shows it in the root, at the same path.
share() { mount --mkdir --rbind "$1" "$root$1"; }

in_root() {
  env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8 "$(command -v chroot)" "$root" env -C "$PWD" "$@"
}

apt_install() {
  in_root apt-get -qq update
  in_root DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "$@" >/dev/null
}

make_root() {
  local release base options=()
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  base=$checkout/build/$release.tar
  if [[ -f $base ]]; then
    mkdir "$root"
    tar --extract --file "$base" --directory "$root"
  else
    ! grep -q ^ID=ubuntu /etc/os-release || options=('--components=main,universe')
    debootstrap --variant=minbase "${options[@]}" "$release" "$root" >/dev/null
    rm "$root"/var/cache/apt/archives/*.deb
    tar --create --file "$base.part" --directory "$root" .
    mv "$base.part" "$base"
  fi
  # What it takes to reach the registries from here.
  cp /etc/resolv.conf /etc/hosts "$root/etc"
  [[ ! -d /usr/local/share/ca-certificates ]] || cp -r /usr/local/share/ca-certificates "$root/usr/local/share"
  # Packages start no services, and need not survive a power cut.
  install <(printf '#!/bin/sh\nexit 101\n') "$root/usr/sbin/policy-rc.d"
  echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/unsafe-io"
  share /proc
  share /dev
  share "$work"
  cd "$work" || exit
}

# snapshot FOLDER: a git repository of the checkout's files as they are now, committed or not.
snapshot() {
  local git=(git -c safe.directory='*' -c user.name=dev -c user.email=dev@example.com -c commit.gpgSign=false)
  "${git[@]}" init --quiet --bare --initial-branch=main "$1"
  "${git[@]}" -C "$checkout" ls-files -z --cached --others --exclude-standard |
    "${git[@]}" -C "$checkout" --git-dir="$1" --work-tree=. update-index -z --add --remove --stdin
  "${git[@]}" -C "$checkout" --git-dir="$1" --work-tree=. commit --quiet --no-verify --message Snapshot
}
