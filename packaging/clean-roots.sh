# shellcheck shell=bash
# Clean Debian roots for check-packages and check-bundle. $MIRROR chooses a Debian mirror.

checkout=$(realpath "$(dirname "$0")/..")
((EUID == 0)) || {
    echo "This makes and enters new roots, so it needs root." >&2
    exit 2
}
work=$checkout/build/roots # left for a look inside if a step fails
mkdir -p "$work"

step() { printf '\n== %s (after %d s)\n' "$1" "$SECONDS"; }

# Runs the script on standard input as a user in a root. Its mounts are in a namespace of their own.
# Unlike chroot, pivot_root leaves the tests their user namespaces.
inside() {
    local root=$work/$1 user=$2
    { echo 'set -euo pipefail; cd' && cat; } >"$root/script"
    # shellcheck disable=SC2016
    unshare --mount --propagation private sh -ec '
        mount --bind "$1" "$1"
        cd "$1"
        for tree in dev proc sys; do mount --rbind /$tree $tree; done
        mount -t tmpfs tmpfs dev/shm
        pivot_root . mnt
        umount --lazy /mnt
        exec env -i /usr/bin/setpriv --reuid "$2" --regid "$2" --init-groups --reset-env \
            env LANG=C.UTF-8 bash /script' sh "$root" "$user" </dev/null
}

# new_root NAME SUITE, with the ordinary user "user". The bare root of each suite is kept.
new_root() {
    local root=$work/$1
    [[ -f $work/$2/etc/os-release && ! -d $work/$2/debootstrap ]] ||
        debootstrap --variant=minbase "$2" "$work/$2" ${MIRROR:+"$MIRROR"} >/dev/null
    rm -rf --one-file-system "$root"
    cp -a "$work/$2" "$root"
    cp /etc/hosts /etc/resolv.conf "$root/etc"
    printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d" # installing starts no daemon
    chmod +x "$root/usr/sbin/policy-rc.d"
    inside "$1" root <<<'useradd --create-home user'
}
