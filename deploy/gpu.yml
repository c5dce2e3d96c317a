# Gives Ollama the NVIDIA GPUs: docker compose -f docker-compose.yml -f deploy/gpu.yml up -d
services:
  ollama:
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu]
