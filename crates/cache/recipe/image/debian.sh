#!/bin/bash
# Installs Debian in ./rootfs, and fits it to life in a sandbox.
set -euo pipefail
umask 022
recipe=$(dirname "$0")

# The sources name their keyring, at a path that the host and the image have in common.
mmdebstrap --verbose --mode=root --variant=apt \
  --include="$(cat "$recipe/packages")" \
  --dpkgopt="$recipe/dpkg.cfg" \
  trixie rootfs "$recipe/debian.sources"

cp -r --no-preserve=mode "$recipe/files/." rootfs/
chroot rootfs bash -euo pipefail <<'INSIDE'
chmod 755 /usr/local/bin/apt-get /usr/sbin/policy-rc.d
chmod 440 /etc/sudoers.d/user
ln -s apt-get /usr/local/bin/apt
echo 'debconf debconf/frontend select Noninteractive' | debconf-set-selections

useradd --uid 1000 --user-group --create-home --shell /bin/bash user
install -d -o user -g user /workspace /data /home/user/.local /home/user/.local/bin
INSIDE
chroot rootfs apt-get update --error-on=any
