ARG BUILD_IMAGE=rust:1.95-slim-bookworm
ARG BASE_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked --package slipway

FROM ${BASE_IMAGE}
LABEL org.opencontainers.image.title="slipway" \
      org.opencontainers.image.description="An executor for the Armada batch scheduler"
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/target/release/slipway /usr/local/bin/

# The user, directory and program name of Armada's image, for deployments that rely on them.
RUN groupadd --gid 2000 armada \
    && useradd --uid 1000 --gid 2000 --create-home armada \
    && mkdir /app \
    && ln -s /usr/local/bin/slipway /app/executor
USER 1000:2000
WORKDIR /app
ENTRYPOINT ["/app/executor"]
