FROM python:3.11-slim AS build
WORKDIR /src
COPY . .
RUN python -m venv --without-pip /opt/rowcall \
    && pip --python /opt/rowcall/bin/python install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
RUN useradd --uid 10001 --no-create-home --home-dir /tmp rowcall \
    && install --directory --owner rowcall --mode 700 /data
COPY --from=build /opt/rowcall /opt/rowcall
ENV PATH=/opt/rowcall/bin:$PATH \
    ROWCALL_DATA_DIR=/data \
    ROWCALL_HTTP__HOST=0.0.0.0 \
    ROWCALL_HTTP__PORT=8760
# A number, so that Kubernetes can tell that it is not root.
USER 10001
WORKDIR /etc/rowcall
VOLUME /data
EXPOSE 8760
# http.client, since urllib would go through HTTP_PROXY.
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s CMD ["python", "-c", \
    "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8760); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["rowcall"]
CMD ["serve"]
