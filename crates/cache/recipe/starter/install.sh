#!/bin/bash
# Usage: install.sh ROOTFS [NAME=VALUE]... COMMAND...
# Runs a command on ./workspace as a sandbox would: in the image, as `user`, at /workspace.
set -euo pipefail
rootfs=$1
shift
view=$(dirname "$0")/view
ca_bundle=/etc/ssl/certs/ca-certificates.crt

umask 022
chmod -R u=rwX,go=rX .
chown -R 1000:1000 workspace

mkdir "$view"
mount --bind -o ro,nosuid "$rootfs" "$view"
mount --bind workspace "$view/workspace"
mount -t proc proc "$view/proc"
mount -t tmpfs tmpfs "$view/tmp"
mount -t tmpfs -o uid=1000,gid=1000,mode=700 tmpfs "$view/home/user"
mount -t tmpfs -o mode=755 tmpfs "$view/dev"
cp -a /dev/{null,zero,random,urandom,fd} "$view/dev"
mount --bind -o ro /etc/hosts "$view/etc/hosts"
mount --bind -o ro /etc/resolv.conf "$view/etc/resolv.conf"
mount --bind -o ro "${SSL_CERT_FILE:-$ca_bundle}" "$view$ca_bundle"

export HOME=/home/user SSL_CERT_FILE=$ca_bundle NODE_EXTRA_CA_CERTS=$ca_bundle PIP_CERT=$ca_bundle
exec chroot "$view" /usr/bin/setpriv --no-new-privs --reuid=1000 --regid=1000 --clear-groups \
  /usr/bin/env --chdir=/workspace "$@"
