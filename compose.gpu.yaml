# To use it in every command, add to .env: COMPOSE_FILE=compose.yaml:compose.gpu.yaml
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
