# Unbuilt: this file has not been through a Docker engine. See docs/hosting.md.
#
#   KINROOM_SECRET=$(openssl rand -hex 32) PUBLIC_HOST=localhost docker compose up --build
#
# Three processes share their rooms through Redis. A client may ask any of them, and is sent on to the one that has its
# room, so each has a published port and says which. PUBLIC_HOST is the name by which clients reach this machine.
x-settings: &settings
  KINROOM_SECRET: ${KINROOM_SECRET:?set KINROOM_SECRET to 32 or more random characters}
  KINROOM_REDIS: redis://redis:6379
  KINROOM_DRAIN_SECONDS: '5'

x-process: &process
  build: .
  restart: unless-stopped
  read_only: true
  # The key for datagrams passes through a temporary file.
  tmpfs: [/tmp]
  # Uploaded avatars, bans and saved rooms, which the processes share.
  volumes: ['data:/data']
  cap_drop: [ALL]
  stop_grace_period: 15s
  logging:
    driver: local
  depends_on:
    redis:
      condition: service_healthy

volumes:
  data:

services:
  # Not published, and not saved: the processes tell it again of their rooms when it comes back.
  redis:
    image: redis:7-alpine
    command: ['redis-server', '--save', '']
    restart: unless-stopped
    healthcheck:
      test: ['CMD', 'redis-cli', 'ping']
      interval: 2s

  rooms-1:
    <<: *process
    ports: ['2567:2567', '2567:2567/udp']
    environment:
      <<: *settings
      KINROOM_PUBLIC_ADDRESS: ${PUBLIC_HOST:-localhost}:2567

  rooms-2:
    <<: *process
    ports: ['2568:2567', '2568:2567/udp']
    environment:
      <<: *settings
      KINROOM_PUBLIC_ADDRESS: ${PUBLIC_HOST:-localhost}:2568

  rooms-3:
    <<: *process
    ports: ['2569:2567', '2569:2567/udp']
    environment:
      <<: *settings
      KINROOM_PUBLIC_ADDRESS: ${PUBLIC_HOST:-localhost}:2569
