# The key goes to this host only. The sandbox holds a placeholder, which the proxy replaces on the way out.
id: anthropic-api
display_name: Anthropic API
category: inference
credentials:
  - name: api_key
    env_vars: [ANTHROPIC_API_KEY]
    required: true
    auth_style: header
    header_name: x-api-key
endpoints:
  - host: api.anthropic.com
    port: 443
    protocol: rest
    access: read-write
    enforcement: enforce
binaries: [/usr/local/bin/claude, /usr/bin/node]
