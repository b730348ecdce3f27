# Opens the pages to Caddy on this machine, and to nothing else. See docs/web.md.

services:
  pbem:
    environment:
      PBEM_WEB: 0.0.0.0:8080
    ports: ["127.0.0.1:8080:8080"]
