#!/bin/bash
# Removes what ./rootfs learned of the host that built it.
set -euo pipefail
cd rootfs

# A sandbox's own are mounted over these.
for file in hostname hosts resolv.conf; do
  install -m 644 /dev/null "etc/$file"
done
find dev run tmp -mindepth 1 -delete
find var/log -type f -delete
