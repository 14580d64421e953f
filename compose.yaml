# Sablon on a Docker host or Docker Desktop: see docs/installing.md.
name: sablon

services:
  sablon:
    container_name: sablon
    # From `scripts/package image`, or from a release's file by `docker load`.
    image: ${SABLON_IMAGE:-sablon}
    pull_policy: never
    restart: unless-stopped
    # It mounts disks and makes containers. Sandboxes themselves get none of this privilege.
    privileged: true
    cgroup: private
    # Links carry the port that Sablon listens on, so it is the same inside and out.
    ports:
      - 127.0.0.1:${SABLON_PORT:-7420}:${SABLON_PORT:-7420}
    environment:
      SABLON_LISTEN: 0.0.0.0:${SABLON_PORT:-7420}
    volumes:
      - data:/var/lib/sablon
      - cache:/var/cache/sablon
    stop_grace_period: 2m

volumes:
  data:
  cache:
