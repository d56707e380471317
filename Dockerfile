# docker build -t sortiment .
# docker build -t sortiment:gpu --target gpu .

FROM python:3.11-slim-bookworm AS base
ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore

FROM base AS wheel
WORKDIR /source
COPY . .
RUN pip wheel --no-deps --wheel-dir /dist .

# The libraries have layers of their own, so that a change to the code does not install them again.
FROM base AS libraries
# LightGBM's wheel links to the system's OpenMP.
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/*
COPY requirements.txt /tmp/
RUN pip install -r /tmp/requirements.txt
RUN useradd --create-home --uid 10001 sortiment && install -d -m 700 -o sortiment /data
# Pretrained models go to the volume too, so that a new container does not need the hub.
ENV SORTIMENT_HOME=/data HF_HOME=/data/pretrained
WORKDIR /home/sortiment
ENTRYPOINT ["sortiment"]

FROM libraries AS gpu
RUN pip install -c /tmp/requirements.txt "tensorflow[and-cuda]"
COPY --from=wheel /dist /tmp/dist
RUN pip install --no-deps /tmp/dist/*.whl
USER sortiment
CMD ["worker", "--queue", "gpu"]

FROM libraries AS cpu
COPY --from=wheel /dist /tmp/dist
RUN pip install --no-deps /tmp/dist/*.whl
USER sortiment
EXPOSE 8000
CMD ["web", "--host", "0.0.0.0"]
