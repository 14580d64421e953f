# `scripts/package image` builds this. Given a .deb, it puts that in place of the stage `package`.
ARG BASE=debian:13-slim

FROM $BASE AS source
SHELL ["bash", "-euc"]
WORKDIR /source
COPY scripts/needs.sh scripts/
RUN source scripts/needs.sh && need_basics
COPY . .
RUN --mount=type=cache,target=/root/.cargo/registry --mount=type=cache,target=/source/target \
  scripts/package deb

FROM scratch AS package
COPY --from=source /source/dist/*.deb /

FROM $BASE
RUN --mount=from=package,target=/package apt-get update -qq \
  && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends /package/*.deb \
  && apt-get clean && rm -rf /var/lib/apt/lists/* \
  # The server's files in a volume must have the same owner in every version of this image.
  && groupadd --system --gid 742 sablon \
  && useradd --system --uid 742 --gid sablon --home-dir /nonexistent --shell /usr/sbin/nologin sablon
COPY packaging/image/entrypoint /usr/local/bin/
ENV SABLON_LISTEN=0.0.0.0:7420
EXPOSE 7420
VOLUME /var/lib/sablon /var/cache/sablon
HEALTHCHECK --start-period=30m --interval=15s CMD ["entrypoint", "health"]
ENTRYPOINT ["entrypoint"]
CMD ["serve"]
