# From the checkout's root: docker build -f deploy/Dockerfile -t pbem .
FROM python:3.11-slim-bookworm AS build
COPY . /src
RUN python -m venv /opt/pbem \
    && /opt/pbem/bin/pip install --no-cache-dir --constraint /src/constraints.txt "/src[postgres]"

FROM python:3.11-slim-bookworm
RUN useradd --system --uid 980 --user-group --home-dir /var/lib/pbem pbem \
    && install -d -o pbem -g pbem -m 700 /var/lib/pbem /var/backups/pbem
COPY --from=build /opt/pbem /opt/pbem
# The volume holds the configuration, the games and the models.
ENV PATH=/opt/pbem/bin:$PATH PBEM_CONFIG=/var/lib/pbem/pbem.toml
VOLUME /var/lib/pbem
WORKDIR /var/lib/pbem
USER pbem
HEALTHCHECK --interval=1m --timeout=30s --start-period=2m CMD ["pbem", "status"]
ENTRYPOINT ["pbem"]
CMD ["serve"]
