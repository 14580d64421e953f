# shellcheck shell=bash
# A build's own steps. They run in its sandbox, on the default image, as `user`.
set -euo pipefail
export LC_ALL=C

# What an install leaves in the workspace.
packages=(-name node_modules -o -name .venv -o -name .yarn -o -name '.pnp.*js' -o -name '*.egg-info')

# A layer holds what has changed since this. The pause outlasts a tick of the file system's clock.
mark() {
    touch /tmp/mark
    sleep 0.02
}

# take_code FOLDER, with the zip as input.
take_code() {
    mark
    cat >/tmp/code.zip
    # Names stay as they are. Status 1 is a warning.
    LC_ALL=C.UTF-8 unzip -q -^ /tmp/code.zip -d /tmp/code || (($? == 1))
    mv "/tmp/code/$1" /tmp/app
    rm -rf /tmp/code /tmp/code.zip
}

# Whether the starter in the workspace has installed what the app lists.
has_packages() {
    local file lists='{dependencies, devDependencies, optionalDependencies, overrides, workspaces}'
    [[ -d node_modules || -d .venv ]]
    for file in package-lock.json pnpm-lock.yaml yarn.lock bun.lock pyproject.toml requirements.txt uv.lock; do
        [[ ! -e $file && ! -e /tmp/app/$file ]] || cmp -s "$file" "/tmp/app/$file"
    done
    [[ $(jq -S "$lists" package.json 2>/dev/null) == $(jq -S "$lists" /tmp/app/package.json 2>/dev/null) ]]
}

# Copies the code to the workspace. First --clean empties that, and --keep-packages all but empties it.
place_code() {
    if [[ ${1:-} == --clean ]]; then packages=(-false); fi
    if [[ $# -gt 0 ]]; then find . -mindepth 1 -maxdepth 1 ! \( "${packages[@]}" \) -exec rm -rf {} +; fi
    cp -a /tmp/app/. .
}

# Outside the workspace, without caches and credentials.
system_changes() {
    local path skip=(-false)
    for path in /.sablon /data /dev /proc /run /sys /tmp /workspace /var/{cache,lib/apt,log,tmp} \
        /home/user/.{git-credentials,local/share/pnpm,netrc,npm,npmrc,ssh} \
        /home/user/.cache/{node-gyp,pip,pnpm,sablon,uv,yarn}; do
        skip+=(-o -path "$path")
    done
    sudo find / -mindepth 1 \( "${skip[@]}" \) -prune -o -cnewer /tmp/mark ! -type s -print0
}

# A tar of the paths on its input and the folders above them, whose owners and modes must not change.
pack() {
    sed -zn 's#^/##; :up; p; s#/[^/]*$##; t up' | sort -zu |
        sudo tar --create --directory / --numeric-owner --blocking-factor 512 --no-recursion --null --files-from -
}

pack_packages() {
    {
        system_changes
        printf '/workspace\0'
        sudo find /workspace \( "${packages[@]}" \) -prune -print0 |
            sudo find -files0-from - \( -name .vite -o -path '*/node_modules/.cache' \) -prune -o -print0
    } | pack
    mark
}

pack_app() {
    local caches=(-path /workspace/.next/cache -o -path '*/node_modules/.cache')
    {
        system_changes
        sudo find /workspace \( "${caches[@]}" -o "${packages[@]}" \) -prune -o ! -type s -print0
        sudo find /workspace \( "${caches[@]}" \) -prune -o -cnewer /tmp/mark ! -type s -print0
    } | pack
}

# place_site FOLDER SETTINGS
place_site() {
    if [[ ! -d $1 ]]; then
        echo "There is no folder $1 to serve. Set \`output\` in the plan to the one that the build makes."
        return 1
    fi
    sudo rm -rf /srv
    sudo install -d -o user /srv /srv/site
    printf %s "$2" >/srv/nginx.conf
    cp -a "./$1/." /srv/site
    # Hidden files are not part of a site, and the packages that built it are not either.
    find /srv/site -mindepth 1 \( -name '.*' ! -name .well-known -o -path /srv/site/node_modules \) -prune -exec rm -rf {} +
}

pack_site() {
    find /srv -print0 | pack
}

buildah() {
    # Under gVisor, overlayfs does not work on /data. This driver copies each step whole.
    local driver=overlay
    if grep -q ' /data 9p ' /proc/mounts; then driver=vfs; fi
    echo 'unqualified-search-registries = ["docker.io"]' >/tmp/registries.conf
    # It looks for this helper, and never runs it: steps have the sandbox's own network.
    ln -sf /bin/false /tmp/netavark
    sudo --preserve-env CONTAINERS_REGISTRIES_CONF=/tmp/registries.conf CONTAINERS_HELPER_BINARY_DIR=/tmp \
        BUILDAH_ISOLATION=chroot HOME=/root TMPDIR=/var/tmp \
        /usr/bin/buildah --root /data/steps --runroot /run/steps --storage-driver "$driver" "$@"
}

# build_dockerfile OPTION...
build_dockerfile() {
    # The cache only grows, so it begins again once it has half of its disk.
    if (($(df --output=pcent /data | tr -dc 0-9) > 50)); then sudo rm -rf /data/steps; fi
    cd /tmp/app
    # OCI's own format would ignore SHELL.
    buildah build --layers --format docker --pull=newer --tag localhost/app "$@" .
}

# Writes the image's layers as plain tars, and prints its configuration.
lay_out_image() {
    buildah push --quiet --disable-compression --format oci localhost/app dir:/tmp/image >&2
    image_part .config
}

# image_part FILTER: the blob that the filter picks from the manifest.
image_part() {
    sudo cat "/tmp/image/$(sudo jq -r "$1.digest[7:]" /tmp/image/manifest.json)"
}

base_variables() {
    sudo cat /proc/1/environ | tr '\0' '\n' | grep -v -e =/.sablon/ -e ^HOME=
}

pack_base() {
    # The sandbox has the host's authorities in place of Debian's.
    sudo update-ca-certificates --fresh >&2
    sudo find / -mindepth 1 \( -path /.sablon -o -path '/dev/*' -o -path '/proc/*' -o -path '/run/*' -o -path '/sys/*' \
        -o -path /etc/hostname -o -path /etc/hosts -o -path /etc/resolv.conf -o -lname '/.sablon/*' \) -prune -o -print0 | pack
}
