# shellcheck shell=bash
# A throwaway Debian machine with systemd, Docker and a user who has sudo, run as a container.
# Its network is slirp4netns's, which changes nothing on the host. These functions need root.

work=$PWD/target/packages
machine=test-packages
source scripts/needs.sh
source scripts/cgroup-v2/qemu.sh

# debian FOLDER|TAR PACKAGES. It trusts the certificates that the host does.
debian() {
  mmdebstrap --quiet --mode=root --variant=apt --include="ca-certificates $2" \
    --dpkgopt=force-unsafe-io \
    --essential-hook='sync-in /usr/local/share/ca-certificates /usr/local/share/ca-certificates' \
    --setup-hook="mkdir -p \"\$1\"/usr/local/share/ca-certificates" trixie "$1"
}

make_system() {
  local root=$work/draft
  rm -rf --one-file-system "$root" "$work/system"
  debian "$work/base.tar" ''
  debian "$root" 'curl dbus docker.io docker-buildx docker-cli docker-compose git iproute2 jq procps sudo systemd-sysv'
  chroot "$root" useradd --create-home --shell /bin/bash --groups docker tester
  echo 'tester ALL=(ALL) NOPASSWD:ALL' >"$root/etc/sudoers.d/tester"
  echo 'nameserver 10.0.2.3' >"$root/etc/resolv.conf"
  echo '127.0.0.1 localhost machine' >"$root/etc/hosts"
  echo machine >"$root/etc/hostname"
  # The kernel is the host's.
  systemctl --quiet --root="$root" mask console-getty.service getty.target systemd-binfmt.service \
    systemd-modules-load.service systemd-sysctl.service apt-daily.timer apt-daily-upgrade.timer
  mv "$root" "$work/system"
}

# boot [FOLDER...], which the machine can read at /host/FOLDER.
boot() {
  mkdir -p "$work"
  [[ $work/system/etc/hostname -nt scripts/packages/machine.sh ]] || make_system
  halt
  cp -a "$work/system" "$work/root"
  jq --arg machine "$machine" --argjson held "$(held_capabilities)" '
    .process.capabilities = {bounding: $held, effective: $held, permitted: $held}
    | .linux.cgroupsPath = "/" + $machine
    | .mounts += [$ARGS.positional[] | {source: ., destination: ("/host" + .), options: ["bind", "ro"]}]
  ' scripts/packages/machine.json --args "$PWD" "$@" >"$work/config.json"
  runc run --detach --bundle "$work" "$machine" </dev/null &>"$work/log"
  slirp4netns --configure --mtu=1500 --disable-host-loopback \
    "$(runc state "$machine" | jq .pid)" tap0 </dev/null &>>"$work/log" &
  network=$!
  runc exec "$machine" timeout 5m sh -c 'until systemctl -q is-active docker; do sleep 1; done 2>/dev/null'
  # They kept systemd from tuning the kernel, and would keep sandboxes from mounting a /proc.
  runc exec "$machine" umount /proc/sys/fs /proc/sys/vm
}

held_capabilities() {
  setpriv --dump | sed -n 's/^Capability bounding set: //p' | jq -R 'ascii_upcase | split(",") | map("CAP_" + .)'
}

# check NAME [ARGUMENT...] runs a function of `checks` in the machine.
check() {
  runc exec --cwd "/host$PWD" "$machine" scripts/packages/checks "$@"
}

# on_cgroup_v2 DEB runs the .deb and the image again, on a copy of the machine with a kernel of its own.
on_cgroup_v2() {
  need_packages "$emulator"
  check leave_for_emulator "$1" "linux-image-cloud-$architecture"
  cp "$work"/root/boot/vmlinuz-* "$work/kernel"
  cp "$work"/root/boot/initrd.img-* "$work/initrd"
  make_disk root.ext4 "$work/root" 64G
  emulate /source/run root.ext4 | tee "$work/emulated.log"
  rm "$work/root.ext4"
  grep -q '^All passed on cgroup v2' "$work/emulated.log"
}

halt() {
  if runc state "$machine" &>/dev/null; then
    # The swap file and the kernel's settings are the host's too.
    check undo || true
    runc delete --force "$machine"
  fi
  [[ -z ${network-} ]] || kill "$network" 2>/dev/null || true
  rm -rf --one-file-system "$work/root"
}
