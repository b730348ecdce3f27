# pbem with a mailbox at a provider. No port is opened. See docs/operating.md.
# For the pages, add compose.web.yaml.

services:
  pbem:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    volumes:
      - site:/var/lib/pbem
      - backups:/var/backups/pbem
    restart: unless-stopped
    init: true
    stop_grace_period: 1m
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: local

volumes:
  site:
    name: pbem_site
  backups:
    name: pbem_backups
