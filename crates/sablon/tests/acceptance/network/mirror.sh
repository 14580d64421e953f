# shellcheck shell=sh
# Fills the present folder with a certificate authority, a certificate for mirror.test, and in
# site/ a Git repository and a tiny npm, pip and apt package.

certify() {
  name=$1
  shift
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 \
    -subj "/CN=$name" -keyout "$name.key" -out "$name.pem" "$@"
}
certify authority -addext keyUsage=keyCertSign
certify site -CA authority.pem -CAkey authority.key \
  -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:mirror.test

mkdir -p site/npm site/pip/salute site/apt

git init -q repository
echo 'hello from git' >repository/README
git -C repository add README
git -C repository -c user.name=Test -c user.email=test@mirror.test -c commit.gpgsign=false commit -qm Greet
git clone -q --bare repository site/greeting.git
git -C site/greeting.git update-server-info

mkdir package
fields='"name": "greeting", "version": "1.0.0"'
echo "{ $fields }" >package/package.json
echo 'module.exports = "hello from npm"' >package/index.js
tar -czf site/npm/greeting.tgz package
cat >site/npm/greeting <<END
{
  "name": "greeting",
  "dist-tags": { "latest": "1.0.0" },
  "versions": { "1.0.0": { $fields, "dist": { "tarball": "https://mirror.test/npm/greeting.tgz" } } }
}
END

wheel=salute-1.0-py3-none-any.whl
mkdir salute-1.0.dist-info
echo 'print("hello from pip")' >salute.py
printf 'Metadata-Version: 2.1\nName: salute\nVersion: 1.0\n' >salute-1.0.dist-info/METADATA
printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >salute-1.0.dist-info/WHEEL
touch salute-1.0.dist-info/RECORD
python3 -m zipfile -c "site/pip/salute/$wheel" salute.py salute-1.0.dist-info
echo "<!doctype html><a href=\"$wheel\">$wheel</a>" >site/pip/salute/index.html

umask 022
for name in greeting-http greeting-https; do
  mkdir -p "$name/DEBIAN" "$name/usr/bin"
  printf '#!/bin/sh\necho hello from apt\n' >"$name/usr/bin/$name"
  chmod +x "$name/usr/bin/$name"
  printf 'Package: %s\nVersion: 1\nArchitecture: all\nMaintainer: Test\nDescription: Greets\n' "$name" \
    >"$name/DEBIAN/control"
  deb=site/apt/$name.deb
  dpkg-deb --build "$name" "$deb"
  {
    cat "$name/DEBIAN/control"
    printf 'Filename: %s.deb\nSize: %s\n' "$name" "$(wc -c <"$deb")"
    printf 'SHA256: %s\n\n' "$(sha256sum "$deb" | cut -d' ' -f1)"
  } >>site/apt/Packages
done
