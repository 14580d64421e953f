FROM scratch AS tools
COPY busybox /bin/busybox
RUN ["/bin/busybox", "--install", "-s", "/bin"]

FROM tools AS builder
COPY lock /lock
RUN head -c 9 /dev/urandom | base64 >/installed
ARG GREETING
ARG SIGNING_KEY
COPY page /page
RUN --mount=type=secret,id=SIGNING_KEY \
    mkdir /site && cp /installed /site && touch /left-behind && \
    echo "$GREETING $(cat /page) [$SIGNING_KEY] $(wc -c </run/secrets/SIGNING_KEY)" >/site/index.html

FROM tools
COPY --from=builder --chown=70:71 /site /workspace
WORKDIR /workspace
USER 70:71
EXPOSE 5000
ENTRYPOINT ["sh", "-c"]
CMD ["(id -u; id -g; pwd; ls /left-behind; unshare -U true || echo confined) >facts 2>/dev/null; echo run >>/data/runs; cp /data/runs .; echo up >/dev/stdout; exec httpd -f -p 5000"]
