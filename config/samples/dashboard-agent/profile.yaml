# This fits any OpenAI-compatible API: change the id, the variable and the host.
id: nvidia-api
display_name: NVIDIA API
category: inference
credentials:
  - name: api_key
    env_vars: [NVIDIA_API_KEY]
    required: true
    auth_style: bearer
    header_name: authorization
endpoints:
  - host: integrate.api.nvidia.com
    port: 443
    protocol: rest
    access: read-write
    enforcement: enforce
binaries: [/usr/local/bin/openclaw, /usr/local/bin/node]
