# docker compose -f compose.yaml -f compose.gpu.yaml up --build --detach
services:
  gpu-worker:
    image: sortiment:gpu
    build:
      context: .
      target: gpu
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
