FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY models models
COPY service service
RUN python -m venv /opt/fallwatch && /opt/fallwatch/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim-bookworm
RUN groupadd --gid 10001 fallwatch && useradd --uid 10001 --gid 10001 --no-create-home fallwatch \
    && install -d -m 700 -o fallwatch -g fallwatch /data
COPY --from=build /opt/fallwatch /opt/fallwatch
# The detector is compiled at its first start, and kept where this user can write.
ENV PATH=/opt/fallwatch/bin:$PATH NUMBA_CACHE_DIR=/data/compiled
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=120s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["fallwatch"]
CMD ["serve", "--listen", "0.0.0.0:8000", "--data-dir", "/data"]
