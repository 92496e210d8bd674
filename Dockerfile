FROM python:3.15-slim AS build
COPY . /src
RUN python -m venv /opt/batchall && /opt/batchall/bin/pip install --no-cache-dir /src

FROM python:3.15-slim
RUN useradd --uid 10001 --no-create-home --home-dir /data batchall \
    && install -d -o batchall -g batchall -m 700 /data
COPY --from=build /opt/batchall /opt/batchall
ENV PATH=/opt/batchall/bin:$PATH
USER batchall
# The database and its backups.
WORKDIR /data
VOLUME /data
ENTRYPOINT ["batchall"]
CMD ["run"]
