# All other egress is denied. With no filesystem_policy, the sandbox gets OpenShell's default paths.
version: 1
network_policies:
  model:
    endpoints:
      - host: api.anthropic.com
        port: 443
        protocol: rest
        access: read-write
        enforcement: enforce
    binaries:
      - path: /usr/local/bin/claude
      - path: /usr/bin/node
  # Clone and fetch, but no push.
  github:
    endpoints:
      - host: github.com
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: {method: GET, path: "/**/info/refs*"}
          - allow: {method: POST, path: "/**/git-upload-pack"}
    binaries:
      - path: /usr/bin/git
