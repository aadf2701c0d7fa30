name: fallwatch

services:
  fallwatch:
    build: .
    command: [serve, --config, /etc/fallwatch.yaml, --listen, "0.0.0.0:8000", --data-dir, /data]
    env_file:
      - path: .env # the secrets that the configuration names as ${NAME}
        required: false
    ports:
      - "127.0.0.1:8000:8000" # plain HTTP, so for this machine alone
    volumes:
      - data:/data
      - ./deploy/fallwatch.yaml:/etc/fallwatch.yaml:ro
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: local

volumes:
  data:
