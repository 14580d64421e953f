#!/bin/bash
# Usage: daemon.sh Docker|Podman NAME PEERS
# Runs a peer's daemon, out of the host's way, until stdin closes. Then removes all that it made.
set -euo pipefail
export engine=$1 name=$2 peers=$3 dir=/var/tmp/$2

run_Docker() {
  echo '{}' >docker.json
  exec dockerd --config-file docker.json --host "unix://$dir/socket" --data-root "$dir/data" \
    --storage-driver overlay2 --cgroup-parent "/$name" --exec-opt native.cgroupdriver=cgroupfs \
    --add-runtime "crun=$(command -v crun)" --default-runtime crun --log-level warn
}

run_Podman() {
  cat >podman.conf <<CONF
[containers]
default_ulimits = ["nofile=$(ulimit -Hn):$(ulimit -Hn)", "nproc=$(ulimit -Hu):$(ulimit -Hu)"]
[engine]
cgroup_manager = "cgroupfs"
events_logger = "none"
helper_binaries_dir = ["$peers/podman/lib/podman"]
runtime = "crun"
CONF
  mkdir -p /etc/containers
  echo '{"default": [{"type": "insecureAcceptAnything"}]}' >/etc/containers/policy.json
  CONTAINERS_CONF_OVERRIDE=$dir/podman.conf exec podman --root "$dir/data" --storage-driver overlay \
    --transient-store system service --time 0 "unix://$dir/socket"
}

run() {
  ip link set lo up
  mount -t tmpfs tmpfs /run
  mount -t tmpfs tmpfs /dev/shm
  for folder in etc opt var/lib; do
    mkdir -p "upper/$folder" "work/$folder"
    mount -t overlay -o "lowerdir=/$folder,upperdir=upper/$folder,workdir=work/$folder" overlay "/$folder"
  done
  # crun, the faster runtime, refuses a host that has both versions of cgroups.
  if mountpoint -q /sys/fs/cgroup/unified; then umount /sys/fs/cgroup/unified; fi

  PATH=$peers/docker/usr/sbin:$peers/docker/usr/bin:$peers/podman/bin:$PATH
  "run_$engine" &
  wait
}
export -f run run_Docker run_Podman

cgroups() {
  find /sys/fs/cgroup -ignore_readdir_race -depth -path "*/$name*" "$@"
}

mkdir -m 700 "$dir"
cd "$dir"
TMPDIR=$dir unshare --net --pid --mount-proc --kill-child bash -euc run >log 2>&1 </dev/null &

set +e
read -r _
exec 2>/dev/null
kill -KILL $! && wait
# On cgroup v1, a frozen process dies only once it is thawed.
cgroups -name freezer.state | while read -r state; do echo THAWED >"$state"; done
for _ in {1..100}; do
  cgroups -type d -delete && break
  sleep 0.1
done
rm -rf --one-file-system "$dir"
