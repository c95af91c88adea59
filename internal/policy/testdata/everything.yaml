# Every field that either generation has.
version: 1
filesystem_policy:
  include_workdir: true
  read_only: [/usr, /lib, /etc]
  read_write: [/tmp, /dev/null]
landlock:
  compatibility: hard_requirement
process:
  run_as_user: 1500
  run_as_group: sandbox
network_policies:
  tracker:
    name: Issue tracker
    endpoints:
      - host: tracker.example.com
        ports: [443, 8443]
        path: /api/**
        allowed_ips: [10.0.0.0/8, 192.0.2.7]
        protocol: rest
        enforcement: enforce
        allow_encoded_slash: true
        request_body_credential_rewrite: true
        credential_binding: {provider: tracker}
        rules:
          - allow:
              method: GET
              path: /api/issues/*
              query:
                state: on
                label: {any: [bug, task]}
        deny_rules:
          - {method: DELETE, path: "**"}
      - host: "*.storage.example.com"
        port: 443
        protocol: rest
        enforcement: enforce
        access: read-only
        credential_signing: sigv4
        signing_service: s3
        signing_region: eu-west-1
    binaries:
      - {path: /usr/bin/curl, harness: true}
  graph:
    endpoints:
      - host: graph.example.com
        port: 443
        protocol: graphql
        enforcement: audit
        graphql_max_body_bytes: 4096
        persisted_queries: allow_registered
        graphql_persisted_queries:
          abc123: {operation_type: query, operation_name: Viewer, fields: [viewer]}
        rules:
          - allow: {operation_type: query, operation_name: "List*", fields: [issues]}
      - host: live.example.com
        port: 443
        protocol: websocket
        enforcement: enforce
        access: read-write
        websocket_credential_rewrite: true
    binaries: [{path: /usr/bin/node}]
  tools:
    endpoints:
      - host: tools.example.com
        port: 443
        protocol: mcp
        enforcement: enforce
        mcp:
          max_body_bytes: 8192
          strict_tool_names: false
          allow_all_known_mcp_methods: true
          versions: [2025-06-18]
        rules:
          - allow:
              method: tools/call
              tool: search
              params:
                arguments: {scope: {any: [docs, code]}}
      - host: rpc.example.com
        port: 443
        protocol: json-rpc
        enforcement: enforce
        json_rpc: {max_body_bytes: 2048}
        rules:
          - allow: {method: status}
    binaries: [{path: /usr/bin/node}]
  database:
    endpoints:
      - host: db.example.com
        port: 5432
        protocol: sql
        enforcement: audit
        rules:
          - allow: {command: SELECT}
      - host: cache.example.com
        port: 6379
        tls: skip
        allow_uninspected_credentials: true
    binaries: [{path: /usr/bin/psql}]
network_middlewares:
  guard:
    middleware: example/redact
    order: -10
    on_error: fail_closed
    config: {terms: [alpha, "42"], limit: 3, ratio: 0.5, strict: true, extra: null}
    endpoints:
      include: ["*.example.com"]
      exclude: [db.example.com]
