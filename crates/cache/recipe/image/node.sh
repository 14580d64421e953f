#!/bin/bash
# Adds Node to ./rootfs, with its headers, under /opt/node.
set -euo pipefail
umask 022
recipe=$(dirname "$0")
prefix=rootfs/opt/node

# Unpacks the conda-forge packages in a list of checksums. OpenSSL, zlib, zstd and the C++ runtime
# are not in it: Node uses Debian's, which get security updates and know the image's paths.
from_conda_forge() {
  local platform=$1 list=$2 downloads=rootfs/tmp/node
  mkdir "$prefix" "$downloads"
  while read -r _ package; do
    echo "Downloading $package"
    curl --fail --silent --show-error --location --retry 3 --speed-time 60 --speed-limit 1 \
      --output "$downloads/$package" "https://conda.anaconda.org/conda-forge/$platform/$package"
  done <"$list"
  (cd "$downloads" && sha256sum --check --strict) <"$list"

  chroot rootfs bash -euo pipefail <<'INSIDE'
cd /opt/node
for package in /tmp/node/*.conda; do
  unzip -p "$package" 'pkg-*.tar.zst' | tar --extract --zstd --no-same-owner
done
rm -rf /tmp/node etc info sbin share lib/{*.a,cmake,icu,pkgconfig}
find bin -mindepth 1 ! -name node ! -name npm ! -name npx ! -name corepack -delete
ln -s /opt/node/bin/* /usr/local/bin/
# node-gyp looks for every header in include/node.
ln -s ../uv.h ../uv include/node/
sed -i -E 's#/home/conda/[^"]*_placehold[a-z_]*#/opt/node#g' include/node/config.gypi
echo 'prefix=/usr/local' >lib/node_modules/npm/npmrc
INSIDE
}

from_debian() {
  chroot rootfs apt-get install --yes nodejs npm libnode-dev
  chroot rootfs apt-get clean
  ln -s /usr "$prefix"
}

# Node finds its libraries through /proc/self/exe.
mount -t proc proc rootfs/proc
case $(chroot rootfs dpkg --print-architecture) in
  amd64) from_conda_forge linux-64 "$recipe/node-amd64.sha256" ;;
  *) from_debian ;;
esac
chroot rootfs node --version
