FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=
RUN go build -trimpath -ldflags "-s -w -X main.releaseVersion=$VERSION" -o /out/tutti ./cmd/tutti \
    && release/licenses /out/licenses

FROM debian:bookworm-slim
RUN useradd --system --user-group --uid 999 --home-dir /var/lib/tutti tutti \
    && install -d -m 750 -o tutti -g tutti /var/lib/tutti /var/lib/tutti/files
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/tutti /usr/local/bin/
COPY --from=build /out/licenses /usr/share/doc/tutti/licenses
COPY LICENSE NOTICE /usr/share/doc/tutti/
USER tutti
VOLUME /var/lib/tutti
WORKDIR /var/lib/tutti/files
ENTRYPOINT ["tutti"]
# A published port is beyond the container's loopback, so this needs TUTTI_TLS_CERT and
# TUTTI_TLS_KEY, or else TUTTI_ALLOW_UNENCRYPTED=true.
CMD ["serve", "--data", "/var/lib/tutti/data", "--files", "/var/lib/tutti/files", "--listen", "0.0.0.0:5433", "--http", "0.0.0.0:5480"]
EXPOSE 5433 5480
