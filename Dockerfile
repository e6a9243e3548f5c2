# A headless MCP server on stdio. See docs/service.md.
FROM python:3.14-slim AS build
COPY . /source
# This step downloads the models, and checks their digests. The image needs no network after it.
RUN python -m venv /opt/compartment && /opt/compartment/bin/pip install --no-cache-dir /source

FROM python:3.14-slim
COPY --from=build /opt/compartment /opt/compartment
ENV PATH=/opt/compartment/bin:$PATH HOME=/data ORT_DISABLE_TELEMETRY=1
RUN useradd --user-group --uid 10001 --home-dir /data --shell /usr/sbin/nologin compartment \
    && install -d -m 700 -o compartment -g compartment /data
USER 10001
WORKDIR /data
# A new named volume starts with this settings file in it.
RUN compartment config secrets '{"providers": {"docker": \
        {"source": "file", "path": "/run/secrets/compartment_passphrase", "mode": "singleValue"}}}' \
    && compartment config passphrase '{"source": "file", "provider": "docker", "id": "value"}'
VOLUME /data
ENTRYPOINT ["compartment"]
CMD ["serve"]
