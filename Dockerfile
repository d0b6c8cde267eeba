FROM python:3.12-slim AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY src src
RUN python -m venv /opt/winnowed && /opt/winnowed/bin/pip install --no-cache-dir ".[all]"

FROM python:3.12-slim
COPY --from=build /opt/winnowed /opt/winnowed
RUN useradd --create-home --uid 10001 winnowed && install -d -o winnowed /data
USER 10001
ENV PATH=/opt/winnowed/bin:$PATH WINNOWED_STORE=/data/store
# Fetch and convert the encoder and the judge now, so that a container starts without a network.
RUN winnowed --store /tmp/first doctor && rm -r /tmp/first /home/winnowed/.cache/huggingface
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/ready')"]
ENTRYPOINT ["winnowed"]
CMD ["serve", "--host", "0.0.0.0"]
