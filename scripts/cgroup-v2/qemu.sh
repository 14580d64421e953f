# shellcheck shell=bash
# An emulated machine with no network, whose kernel, initrd and disks are in $work.
: "${work:?}"

architecture=$(dpkg --print-architecture)
# shellcheck disable=SC2034 # The caller installs the emulator.
case $architecture in
amd64) emulator=qemu-system-x86 qemu=(qemu-system-x86_64 -cpu qemu64) console=ttyS0 ;;
arm64) emulator=qemu-system-arm qemu=(qemu-system-aarch64 -machine virt -cpu neoverse-n1) console=ttyAMA0 ;;
*) echo "there is no machine for $architecture" >&2 && exit 1 ;;
esac

# make_disk NAME FOLDER SIZE. The disk is sparse, and has its name only once it is whole.
make_disk() {
  rm -f "$work/draft"
  as_root mke2fs -q -t ext4 -d "$2" "$work/draft" "$3" >/dev/null
  as_root chown "$(id -u)" "$work/draft"
  mv "$work/draft" "$work/$1"
}

# emulate PROGRAM DISK... boots the first disk and runs the program. Writes are thrown away.
emulate() {
  local disk drives=()
  for disk in "${@:2}"; do
    drives+=(-drive "file=$work/$disk,format=raw,if=virtio,snapshot=on")
  done
  timeout --foreground 2h "${qemu[@]}" -accel tcg -smp "$(nproc)" -m 6G "${drives[@]}" \
    -nodefaults -nic none -display none -serial stdio -no-reboot \
    -kernel "$work/kernel" -initrd "$work/initrd" \
    -append "root=/dev/vda rw console=$console quiet panic=-1 mitigations=off \
      systemd.show_status=no systemd.run=$1 \
      systemd.run_success_action=poweroff-immediate systemd.run_failure_action=poweroff-immediate" \
    </dev/null
}
