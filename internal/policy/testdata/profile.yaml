# Every field of a profile that either generation has.
id: example-models
display_name: Example models
description: A model API
category: source_control
inference_capable: true
annotations: {team: agents}
resource_version: 7
credentials:
  - name: key
    description: The API key
    env_vars: [MODEL_KEY, MODEL_API_KEY]
    required: true
    auth_style: header
    header_name: x-api-key
    query_param: key
    path_template: /v1/{credential}
    stable_placeholder: true
    refresh:
      strategy: oauth2_client_credentials
      token_url: https://login.example.com/token
      scopes: [models]
      refresh_before_seconds: 300
      max_lifetime: 3600s
      material:
        - {name: client_secret, description: The secret, required: true, secret: true}
      additional_outputs:
        - {output: session_token, credential: session}
  - name: session
    env_vars: [MODEL_SESSION]
    required: true
    token_grant_owners: [models]
    token_grant:
      token_endpoint: https://login.example.com/token
      audience: models
      scopes: [read]
      cache_ttl_seconds: 60
      jwt_svid_audience: login
      client_assertion_type: jwt
      grant_type: token_exchange
      requested_token_type: access
      subject_token: {source: provider_credential, credential: key, subject_token_type: access}
      audience_overrides:
        - {host: eu.example.com, port: 443, path: /v2/**, audience: eu, scopes: [write]}
endpoints:
  - {host: models.example.com, port: 443, protocol: rest, access: read-write, enforcement: enforce}
binaries: [/usr/bin/curl, {path: /usr/bin/node}]
discovery:
  credentials: [key]
files:
  - {path: models.json, content: "{}", env_var: MODEL_CONFIG}
