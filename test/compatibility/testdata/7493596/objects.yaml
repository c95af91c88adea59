# What 7493596 stored for a managed Gateway, on the simulator. The keys were made for this file, and protect nothing.
---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    openshell-operator.dev/keys: faa74257621f717ab112fd96069773c5
    openshell-operator.dev/layout: OpenShell 0.0.x on its own volume
    openshell-operator.dev/resource: team/main
    openshell-operator.dev/started: "true"
  labels:
    app.kubernetes.io/instance: openshell
    app.kubernetes.io/managed-by: openshell-operator
    app.kubernetes.io/name: openshell
    kubernetes.io/metadata.name: openshell-team-main-fbdc76612e
    openshell-operator.dev/cluster: b854c234-e963-4b4d-ab40-f1712cf30861
    pod-security.kubernetes.io/enforce: privileged
  name: openshell-team-main-fbdc76612e
  uid: 89338883-2b11-4d94-8811-16df189f0d92
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    openshell-operator.dev/resource: team/main
  labels:
    app.kubernetes.io/instance: openshell
    app.kubernetes.io/managed-by: openshell-operator
    app.kubernetes.io/name: openshell
    openshell-operator.dev/cluster: b854c234-e963-4b4d-ab40-f1712cf30861
  name: openshell-team-main-fbdc76612e
  uid: 127b7a34-50f8-4b0d-b663-b0aea98acaff
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: openshell-runtime-0.0-cluster
subjects:
- kind: ServiceAccount
  name: openshell
  namespace: openshell-team-main-fbdc76612e
---
apiVersion: v1
data:
  home: b854c234-e963-4b4d-ab40-f1712cf30861
  id: b854c234-e963-4b4d-ab40-f1712cf30861
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/managed-by: openshell-operator
  name: openshell-operator-cluster
  namespace: openshell-operator-system
  uid: 9fb89a01-afd8-4374-be32-6d06bf304706
---
apiVersion: v1
data:
  ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJkekNDQVIyZ0F3SUJBZ0lVWGU0VDNmMzdBM0k4Kys2MFVoRWZBcFlhaVF3d0NnWUlLb1pJemowRUF3SXcKRnpFVk1CTUdBMVVFQXhNTWIzQmxibk5vWld4c0xXTmhNQ0FYRFRJMk1USXlOVEl4TVRFek5Gb1lEekl3TlRZeApNakkxTWpJeE1UTTBXakFYTVJVd0V3WURWUVFERXd4dmNHVnVjMmhsYkd3dFkyRXdXVEFUQmdjcWhrak9QUUlCCkJnZ3Foa2pPUFFNQkJ3TkNBQVFidXd5RkI0UnpoQ1FDc1JjUnc5bkJnQ0J0OEtjK3pFU3lhMWIvRWhzS1dSUHcKdU53UEZ5UkJrMHdlZytpeXNzOEtvKzVrWFlWbmxheDFKeWVBK0h4L28wVXdRekFPQmdOVkhROEJBZjhFQkFNQwpBZ1F3RWdZRFZSMFRBUUgvQkFnd0JnRUIvd0lCQURBZEJnTlZIUTRFRmdRVXdxei85SzI4bHBpLy8vaEJVTzlxClpHY0c2Z3N3Q2dZSUtvWkl6ajBFQXdJRFNBQXdSUUloQVBMemdIZWt5VzVNTEVvWHNQTWExTVJSbjVjNTNtMVYKWG05NURoYS92RkFWQWlCZTJzb2Zha05YMEFncE1UWEwzV2VocXZLTVJHeTdPOFJyNU5RNFowMXBvdz09Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
  tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJsRENDQVR1Z0F3SUJBZ0lVVWRHWHk5M2ZPdFZRa0wwd1AzK2VhOC9reG1Jd0NnWUlLb1pJemowRUF3SXcKRnpFVk1CTUdBMVVFQXhNTWIzQmxibk5vWld4c0xXTmhNQjRYRFRJMk1USXlOVEl4TVRFek5Gb1hEVEkzTVRJeQpOVEl5TVRFek5Gb3dOREVYTUJVR0ExVUVDeE1PYjNCbGJuTm9aV3hzTFhWelpYSXhHVEFYQmdOVkJBTVRFRzl3ClpXNXphR1ZzYkMxamJHbGxiblF3V1RBVEJnY3Foa2pPUFFJQkJnZ3Foa2pPUFFNQkJ3TkNBQVJKMmswb1V1b1cKTEhwcGFDdnhCR29zV09sejNoTnRRTnhQdmpWd2dJOW0zdlZHR3UyNDZoS0dsazJUR1IrL0ZkajNvYzlGeHpidQo0ck0zU0lkSTBnK3RvMGd3UmpBT0JnTlZIUThCQWY4RUJBTUNCNEF3RXdZRFZSMGxCQXd3Q2dZSUt3WUJCUVVICkF3SXdId1lEVlIwakJCZ3dGb0FVd3F6LzlLMjhscGkvLy9oQlVPOXFaR2NHNmdzd0NnWUlLb1pJemowRUF3SUQKUndBd1JBSWdNUzdnVVQxSGdnaDB2Q2QySEdxRUJlTUJGOU9ucUxnN1pYcm9Kb1JSSldRQ0lDdnlKeU55Y3VnOQpsS1plKzE1eW5kbFFLdkNpT3pCRURoZy9qK0lheTFtRgotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
  tls.key: LS0tLS1CRUdJTiBQUklWQVRFIEtFWS0tLS0tCk1JR0hBZ0VBTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEJHMHdhd0lCQVFRZ0NEU09sV0NBdWJZMjV6SjcKL0RuUU9oc1dndXR2QlpYY2JNOUlxRmEreHNxaFJBTkNBQVJKMmswb1V1b1dMSHBwYUN2eEJHb3NXT2x6M2hOdApRTnhQdmpWd2dJOW0zdlZHR3UyNDZoS0dsazJUR1IrL0ZkajNvYzlGeHpidTRyTTNTSWRJMGcrdAotLS0tLUVORCBQUklWQVRFIEtFWS0tLS0tCg==
kind: Secret
metadata:
  annotations:
    openshell-operator.dev/resource: team/main
  labels:
    app.kubernetes.io/instance: openshell
    app.kubernetes.io/managed-by: openshell-operator
    app.kubernetes.io/name: openshell
    openshell-operator.dev/cluster: b854c234-e963-4b4d-ab40-f1712cf30861
  name: openshell-client-tls
  namespace: openshell-team-main-fbdc76612e
  uid: c247aa62-a52d-423a-88a6-1c0aae298768
type: kubernetes.io/tls
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    openshell-operator.dev/resource: team/main
  labels:
    app.kubernetes.io/instance: openshell
    app.kubernetes.io/managed-by: openshell-operator
    app.kubernetes.io/name: openshell
    openshell-operator.dev/cluster: b854c234-e963-4b4d-ab40-f1712cf30861
  name: openshell-inputs
  namespace: openshell-team-main-fbdc76612e
  uid: c830e7f7-c039-47c0-9ef9-2c7f80b755c1
type: Opaque
---
apiVersion: v1
data:
  ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJkekNDQVIyZ0F3SUJBZ0lVWGU0VDNmMzdBM0k4Kys2MFVoRWZBcFlhaVF3d0NnWUlLb1pJemowRUF3SXcKRnpFVk1CTUdBMVVFQXhNTWIzQmxibk5vWld4c0xXTmhNQ0FYRFRJMk1USXlOVEl4TVRFek5Gb1lEekl3TlRZeApNakkxTWpJeE1UTTBXakFYTVJVd0V3WURWUVFERXd4dmNHVnVjMmhsYkd3dFkyRXdXVEFUQmdjcWhrak9QUUlCCkJnZ3Foa2pPUFFNQkJ3TkNBQVFidXd5RkI0UnpoQ1FDc1JjUnc5bkJnQ0J0OEtjK3pFU3lhMWIvRWhzS1dSUHcKdU53UEZ5UkJrMHdlZytpeXNzOEtvKzVrWFlWbmxheDFKeWVBK0h4L28wVXdRekFPQmdOVkhROEJBZjhFQkFNQwpBZ1F3RWdZRFZSMFRBUUgvQkFnd0JnRUIvd0lCQURBZEJnTlZIUTRFRmdRVXdxei85SzI4bHBpLy8vaEJVTzlxClpHY0c2Z3N3Q2dZSUtvWkl6ajBFQXdJRFNBQXdSUUloQVBMemdIZWt5VzVNTEVvWHNQTWExTVJSbjVjNTNtMVYKWG05NURoYS92RkFWQWlCZTJzb2Zha05YMEFncE1UWEwzV2VocXZLTVJHeTdPOFJyNU5RNFowMXBvdz09Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
  ca.key: LS0tLS1CRUdJTiBQUklWQVRFIEtFWS0tLS0tCk1JR0hBZ0VBTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEJHMHdhd0lCQVFRZzAvTVpWdzRUR2N4enVMRE0Ka0xtSUJCODRydVRmNURnMnp4Ti9FMUFQR1NtaFJBTkNBQVFidXd5RkI0UnpoQ1FDc1JjUnc5bkJnQ0J0OEtjKwp6RVN5YTFiL0Voc0tXUlB3dU53UEZ5UkJrMHdlZytpeXNzOEtvKzVrWFlWbmxheDFKeWVBK0h4LwotLS0tLUVORCBQUklWQVRFIEtFWS0tLS0tCg==
  key-encryption-key: OG9iZ2hSbXJuMzJXM1pha2hvSU4vMHNCUWRDN2JwR2RaOVdGWXFRYlJHST0=
  kid: NmJkNjIyZTQ4MDQ3MmRhODYxYTQzN2Y0MjRhYmQ3Y2U=
  public.pem: LS0tLS1CRUdJTiBQVUJMSUMgS0VZLS0tLS0KTUNvd0JRWURLMlZ3QXlFQVBNakg5QU5PVUxPY3UrWGZrdVNuMEk2Y0E1YXoyYmtvd09LekcxNzVEOUE9Ci0tLS0tRU5EIFBVQkxJQyBLRVktLS0tLQo=
  signing.pem: LS0tLS1CRUdJTiBQUklWQVRFIEtFWS0tLS0tCk1DNENBUUF3QlFZREsyVndCQ0lFSUs3WUE3eGhsTFdSMjlXOTlQVnlwckI2cWUxWVZCbDhQQ1VjQkdQL0RUMzEKLS0tLS1FTkQgUFJJVkFURSBLRVktLS0tLQo=
immutable: true
kind: Secret
metadata:
  annotations:
    openshell-operator.dev/resource: team/main
  labels:
    app.kubernetes.io/instance: openshell
    app.kubernetes.io/managed-by: openshell-operator
    app.kubernetes.io/name: openshell
    openshell-operator.dev/cluster: b854c234-e963-4b4d-ab40-f1712cf30861
  name: openshell-keys
  namespace: openshell-team-main-fbdc76612e
  uid: c3bd1e8a-e1eb-4957-9a6a-09b18f5d2a3c
type: Opaque
---
apiVersion: v1
data:
  .dockerconfigjson: eyJhdXRocyI6bnVsbH0=
kind: Secret
metadata:
  annotations:
    openshell-operator.dev/resource: team/main
  labels:
    app.kubernetes.io/instance: openshell
    app.kubernetes.io/managed-by: openshell-operator
    app.kubernetes.io/name: openshell
    openshell-operator.dev/cluster: b854c234-e963-4b4d-ab40-f1712cf30861
  name: openshell-registry
  namespace: openshell-team-main-fbdc76612e
  uid: 8aa8b08f-ea35-46a4-a9c4-6217e376dabd
type: kubernetes.io/dockerconfigjson
---
apiVersion: v1
data:
  ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJkekNDQVIyZ0F3SUJBZ0lVWGU0VDNmMzdBM0k4Kys2MFVoRWZBcFlhaVF3d0NnWUlLb1pJemowRUF3SXcKRnpFVk1CTUdBMVVFQXhNTWIzQmxibk5vWld4c0xXTmhNQ0FYRFRJMk1USXlOVEl4TVRFek5Gb1lEekl3TlRZeApNakkxTWpJeE1UTTBXakFYTVJVd0V3WURWUVFERXd4dmNHVnVjMmhsYkd3dFkyRXdXVEFUQmdjcWhrak9QUUlCCkJnZ3Foa2pPUFFNQkJ3TkNBQVFidXd5RkI0UnpoQ1FDc1JjUnc5bkJnQ0J0OEtjK3pFU3lhMWIvRWhzS1dSUHcKdU53UEZ5UkJrMHdlZytpeXNzOEtvKzVrWFlWbmxheDFKeWVBK0h4L28wVXdRekFPQmdOVkhROEJBZjhFQkFNQwpBZ1F3RWdZRFZSMFRBUUgvQkFnd0JnRUIvd0lCQURBZEJnTlZIUTRFRmdRVXdxei85SzI4bHBpLy8vaEJVTzlxClpHY0c2Z3N3Q2dZSUtvWkl6ajBFQXdJRFNBQXdSUUloQVBMemdIZWt5VzVNTEVvWHNQTWExTVJSbjVjNTNtMVYKWG05NURoYS92RkFWQWlCZTJzb2Zha05YMEFncE1UWEwzV2VocXZLTVJHeTdPOFJyNU5RNFowMXBvdz09Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
  tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUNqakNDQWpPZ0F3SUJBZ0lVTkdSeEVmMmNwWlBQVWxpZk0rcWE4R2tSUndVd0NnWUlLb1pJemowRUF3SXcKRnpFVk1CTUdBMVVFQXhNTWIzQmxibk5vWld4c0xXTmhNQjRYRFRJMk1USXlOVEl4TVRFek5Gb1hEVEkzTVRJeQpOVEl5TVRFek5Gb3dHekVaTUJjR0ExVUVBeE1RYjNCbGJuTm9aV3hzTFhObGNuWmxjakJaTUJNR0J5cUdTTTQ5CkFnRUdDQ3FHU000OUF3RUhBMElBQkV3aHlhU3JuM2JxczE5WEhSSTc3MVB2dFRHMmNtMkRxMllHUUpOd1hGMFIKbFc1S1RxbWsxVCtkOVp2WVRRNEx1V08xeDZvNXlXbmVtUmtjSTF1U2lLU2pnZ0ZYTUlJQlV6QU9CZ05WSFE4QgpBZjhFQkFNQ0I0QXdFd1lEVlIwbEJBd3dDZ1lJS3dZQkJRVUhBd0V3SHdZRFZSMGpCQmd3Rm9BVXdxei85SzI4CmxwaS8vL2hCVU85cVpHY0c2Z3N3Z2dFSkJnTlZIUkVFZ2dFQU1JSDlnZzBxTG1WNFlXMXdiR1V1WTI5dGdoVXEKTG05d1pXNXphR1ZzYkM1c2IyTmhiR2h2YzNTQ0NXeHZZMkZzYUc5emRJSUpiM0JsYm5Ob1pXeHNnaE52Y0dWdQpjMmhsYkd3dWJHOWpZV3hvYjNOMGdpaHZjR1Z1YzJobGJHd3ViM0JsYm5Ob1pXeHNMWFJsWVcwdGJXRnBiaTFtClltUmpOelkyTVRKbGdpeHZjR1Z1YzJobGJHd3ViM0JsYm5Ob1pXeHNMWFJsWVcwdGJXRnBiaTFtWW1Sak56WTIKTVRKbExuTjJZNEk2YjNCbGJuTm9aV3hzTG05d1pXNXphR1ZzYkMxMFpXRnRMVzFoYVc0dFptSmtZemMyTmpFeQpaUzV6ZG1NdVkyeDFjM1JsY2k1c2IyTmhiSWNFZndBQUFZY1FBQUFBQUFBQUFBQUFBQUFBQUFBQUFUQUtCZ2dxCmhrak9QUVFEQWdOSkFEQkdBaUVBN21Fc09FT1BCMEJBNHFsZWRZcU1Wa2RkcnBiWmNvWU1IcnM5N2xnL2s1VUMKSVFDWkk1a2w0RDJGa3FxYkNOeUJ5S3NsU2RkWWhFYTBsa1J6VlNQTjN6ZWdzUT09Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
  tls.key: LS0tLS1CRUdJTiBQUklWQVRFIEtFWS0tLS0tCk1JR0hBZ0VBTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEJHMHdhd0lCQVFRZzBNUndIUnJVbUJiL2Q1Z2wKM1pLMzRzZDdjNlFaN24rc3RVVUo5NzBLOEF1aFJBTkNBQVJNSWNta3E1OTI2ck5mVngwU08rOVQ3N1V4dG5KdApnNnRtQmtDVGNGeGRFWlZ1U2s2cHBOVS9uZldiMkUwT0M3bGp0Y2VxT2NscDNwa1pIQ05ia29pawotLS0tLUVORCBQUklWQVRFIEtFWS0tLS0tCg==
kind: Secret
metadata:
  annotations:
    openshell-operator.dev/resource: team/main
  labels:
    app.kubernetes.io/instance: openshell
    app.kubernetes.io/managed-by: openshell-operator
    app.kubernetes.io/name: openshell
    openshell-operator.dev/cluster: b854c234-e963-4b4d-ab40-f1712cf30861
  name: openshell-server-tls
  namespace: openshell-team-main-fbdc76612e
  uid: 7d8ab3ad-8419-4a28-bff5-73f0dcb880db
type: kubernetes.io/tls
---
apiVersion: v1
data:
  gateway.toml: |
    [openshell]
    version = 1

    [openshell.gateway]
    bind_address = '0.0.0.0:8080'
    health_bind_address = '0.0.0.0:8081'
    metrics_bind_address = '0.0.0.0:9090'
    log_level = 'info'
    policy_validation_failure_mode = 'fail_closed'
    server_sans = ['*.example.com']
    sandbox_namespace = 'openshell-team-main-fbdc76612e'
    default_image = 'ghcr.io/nvidia/openshell-community/sandboxes/base:latest'
    supervisor_image = 'ghcr.io/nvidia/openshell/supervisor:0.0.116'
    client_tls_secret_name = 'openshell-client-tls'

    [openshell.gateway.tls]
    cert_path = '/etc/openshell-tls/server/tls.crt'
    key_path = '/etc/openshell-tls/server/tls.key'
    client_ca_path = '/etc/openshell-tls/client-ca/ca.crt'

    [openshell.gateway.auth]
    allow_unauthenticated_users = true

    [openshell.gateway.gateway_jwt]
    signing_key_path = '/etc/openshell-jwt/signing.pem'
    public_key_path = '/etc/openshell-jwt/public.pem'
    kid_path = '/etc/openshell-jwt/kid'
    gateway_id = 'openshell-team-main-fbdc76612e'
    ttl_secs = 3600

    [openshell.gateway.credential_storage]
    key_encryption_key_env = 'OPENSHELL_GATEWAY_CREDENTIAL_KEY_ENCRYPTION_KEY'

    [openshell.drivers]
    [openshell.drivers.kubernetes]
    gateway_id = 'openshell-team-main-fbdc76612e'
    workspace_mode = 'shared'
    grpc_endpoint = 'https://openshell.openshell-team-main-fbdc76612e.svc.cluster.local:8080'
    service_account_name = 'openshell-sandbox'
    supervisor_sideload_method = 'init-container'
    topology = 'combined'
    app_armor_profile = 'Unconfined'

    [openshell.drivers.kubernetes.managed_ssh_ingress]
    enabled = true
    gateway_namespace = 'openshell-team-main-fbdc76612e'
    gateway_pod_selector = {'app.kubernetes.io/instance' = 'openshell', 'app.kubernetes.io/name' = 'openshell'}
kind: ConfigMap
metadata:
  annotations:
    openshell-operator.dev/resource: team/main
  labels:
    app.kubernetes.io/instance: openshell
    app.kubernetes.io/managed-by: openshell-operator
    app.kubernetes.io/name: openshell
    openshell-operator.dev/cluster: b854c234-e963-4b4d-ab40-f1712cf30861
  name: openshell-config
  namespace: openshell-team-main-fbdc76612e
  uid: 0be86ba7-3245-4708-963a-fdc29e2939d2
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    openshell-operator.dev/resource: team/main
  labels:
    app.kubernetes.io/instance: openshell
    app.kubernetes.io/managed-by: openshell-operator
    app.kubernetes.io/name: openshell
    openshell-operator.dev/cluster: b854c234-e963-4b4d-ab40-f1712cf30861
  name: openshell
  namespace: openshell-team-main-fbdc76612e
  uid: 1b330432-2bfb-45e8-9e5b-7b899d27770e
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    openshell-operator.dev/resource: team/main
  labels:
    app.kubernetes.io/instance: openshell
    app.kubernetes.io/managed-by: openshell-operator
    app.kubernetes.io/name: openshell
    openshell-operator.dev/cluster: b854c234-e963-4b4d-ab40-f1712cf30861
  name: openshell-sandbox
  namespace: openshell-team-main-fbdc76612e
  uid: e72d5a93-2b02-4d5b-a8aa-4c7dfec9cd0c
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    openshell-operator.dev/resource: team/main
  labels:
    app.kubernetes.io/instance: openshell
    app.kubernetes.io/managed-by: openshell-operator
    app.kubernetes.io/name: openshell
    openshell-operator.dev/cluster: b854c234-e963-4b4d-ab40-f1712cf30861
  name: openshell
  namespace: openshell-team-main-fbdc76612e
  uid: cf93f9d9-ab08-44bc-b98d-076bc5006dc5
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: openshell-runtime-0.0
subjects:
- kind: ServiceAccount
  name: openshell
  namespace: openshell-team-main-fbdc76612e
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    openshell-operator.dev/resource: team/main
  labels:
    app.kubernetes.io/instance: openshell
    app.kubernetes.io/managed-by: openshell-operator
    app.kubernetes.io/name: openshell
    openshell-operator.dev/cluster: b854c234-e963-4b4d-ab40-f1712cf30861
  name: openshell
  namespace: openshell-team-main-fbdc76612e
  uid: 603680e0-4ec5-4592-9135-44866f13aa4b
spec:
  clusterIP: 10.96.97.246
  clusterIPs:
  - 10.96.97.246
  internalTrafficPolicy: Cluster
  ipFamilies:
  - IPv4
  ipFamilyPolicy: SingleStack
  ports:
  - appProtocol: grpc
    name: grpc
    port: 8080
    protocol: TCP
    targetPort: grpc
  - name: metrics
    port: 9090
    protocol: TCP
    targetPort: metrics
  selector:
    app.kubernetes.io/instance: openshell
    app.kubernetes.io/name: openshell
  sessionAffinity: None
  type: ClusterIP
status:
  loadBalancer: {}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  annotations:
    openshell-operator.dev/resource: team/main
  generation: 1
  labels:
    app.kubernetes.io/instance: openshell
    app.kubernetes.io/managed-by: openshell-operator
    app.kubernetes.io/name: openshell
    openshell-operator.dev/cluster: b854c234-e963-4b4d-ab40-f1712cf30861
  name: openshell-sandbox-ssh
  namespace: openshell-team-main-fbdc76612e
  uid: 9d31d15e-9bcd-49c3-9838-f07a1faf33e6
spec:
  ingress:
  - from:
    - podSelector:
        matchLabels:
          app.kubernetes.io/instance: openshell
          app.kubernetes.io/name: openshell
    ports:
    - port: 2222
      protocol: TCP
  podSelector:
    matchLabels:
      openshell.ai/managed-by: openshell
  policyTypes:
  - Ingress
---
apiVersion: v1
kind: ResourceQuota
metadata:
  annotations:
    openshell-operator.dev/resource: team/main
  labels:
    app.kubernetes.io/instance: openshell
    app.kubernetes.io/managed-by: openshell-operator
    app.kubernetes.io/name: openshell
    openshell-operator.dev/cluster: b854c234-e963-4b4d-ab40-f1712cf30861
  name: openshell
  namespace: openshell-team-main-fbdc76612e
  uid: 779e109c-e883-4782-8ca7-c3f6428476cf
spec: {}
status: {}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations:
    openshell-operator.dev/request: size=1Gi,class=
    openshell-operator.dev/resource: team/main
  finalizers:
  - kubernetes.io/pvc-protection
  labels:
    app.kubernetes.io/instance: openshell
    app.kubernetes.io/managed-by: openshell-operator
    app.kubernetes.io/name: openshell
    openshell-operator.dev/cluster: b854c234-e963-4b4d-ab40-f1712cf30861
  name: openshell-data
  namespace: openshell-team-main-fbdc76612e
  uid: b23eedc6-2cc5-4167-9430-f480e2f9a23a
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
  volumeMode: Filesystem
status:
  capacity:
    storage: 1Gi
  phase: Bound
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  annotations:
    openshell-operator.dev/resource: team/main
  generation: 1
  labels:
    app.kubernetes.io/instance: openshell
    app.kubernetes.io/managed-by: openshell-operator
    app.kubernetes.io/name: openshell
    openshell-operator.dev/cluster: b854c234-e963-4b4d-ab40-f1712cf30861
  name: openshell
  namespace: openshell-team-main-fbdc76612e
  uid: dcde5b46-7230-40ca-b22c-78d5a20db6c3
spec:
  persistentVolumeClaimRetentionPolicy:
    whenDeleted: Retain
    whenScaled: Retain
  podManagementPolicy: OrderedReady
  replicas: 1
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app.kubernetes.io/instance: openshell
      app.kubernetes.io/name: openshell
  serviceName: openshell
  template:
    metadata:
      annotations:
        openshell-operator.dev/login: "null"
        openshell-operator.dev/resource: team/main
        openshell-operator.dev/revision: 3584cb63a4e75dd6
      labels:
        app.kubernetes.io/instance: openshell
        app.kubernetes.io/managed-by: openshell-operator
        app.kubernetes.io/name: openshell
        openshell-operator.dev/cluster: b854c234-e963-4b4d-ab40-f1712cf30861
    spec:
      containers:
      - args:
        - --config
        - /etc/openshell/gateway.toml
        - --db-url
        - sqlite:/var/openshell/openshell.db
        env:
        - name: OPENSHELL_TELEMETRY_ENABLED
          value: "false"
        - name: OPENSHELL_GATEWAY_CREDENTIAL_KEY_ENCRYPTION_KEY
          valueFrom:
            secretKeyRef:
              key: key-encryption-key
              name: openshell-keys
        image: ghcr.io/nvidia/openshell/gateway:0.0.116
        imagePullPolicy: IfNotPresent
        livenessProbe:
          failureThreshold: 6
          httpGet:
            path: /healthz
            port: health
            scheme: HTTP
          periodSeconds: 10
          successThreshold: 1
          timeoutSeconds: 5
        name: openshell-gateway
        ports:
        - containerPort: 8080
          name: grpc
          protocol: TCP
        - containerPort: 8081
          name: health
          protocol: TCP
        - containerPort: 9090
          name: metrics
          protocol: TCP
        readinessProbe:
          failureThreshold: 6
          httpGet:
            path: /readyz
            port: health
            scheme: HTTP
          periodSeconds: 2
          successThreshold: 1
          timeoutSeconds: 5
        resources:
          limits:
            memory: 1Gi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          runAsNonRoot: true
          runAsUser: 1000
        startupProbe:
          failureThreshold: 300
          httpGet:
            path: /healthz
            port: health
            scheme: HTTP
          periodSeconds: 1
          successThreshold: 1
          timeoutSeconds: 5
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
        volumeMounts:
        - mountPath: /etc/openshell/gateway.toml
          name: config
          readOnly: true
          subPath: gateway.toml
        - mountPath: /etc/openshell-jwt
          name: jwt
          readOnly: true
        - mountPath: /etc/openshell-tls/server
          name: server-tls
          readOnly: true
        - mountPath: /etc/openshell-tls/client-ca
          name: client-ca
          readOnly: true
        - mountPath: /var/openshell
          name: data
      dnsPolicy: ClusterFirst
      enableServiceLinks: false
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext:
        fsGroup: 1000
        seccompProfile:
          type: RuntimeDefault
      serviceAccount: openshell
      serviceAccountName: openshell
      terminationGracePeriodSeconds: 5
      volumes:
      - configMap:
          defaultMode: 420
          name: openshell-config
        name: config
      - name: jwt
        secret:
          defaultMode: 256
          items:
          - key: signing.pem
            path: signing.pem
          - key: public.pem
            path: public.pem
          - key: kid
            path: kid
          secretName: openshell-keys
      - name: server-tls
        secret:
          defaultMode: 420
          secretName: openshell-server-tls
      - name: client-ca
        secret:
          defaultMode: 420
          items:
          - key: ca.crt
            path: ca.crt
          secretName: openshell-server-tls
      - name: data
        persistentVolumeClaim:
          claimName: openshell-data
  updateStrategy:
    type: OnDelete
status:
  availableReplicas: 0
  observedGeneration: 1
  replicas: 0
  updateRevision: 25b671a9552a27e5
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    openshell-operator.dev/login: "null"
    openshell-operator.dev/resource: team/main
    openshell-operator.dev/revision: 3584cb63a4e75dd6
  generation: 1
  labels:
    app.kubernetes.io/instance: openshell
    app.kubernetes.io/managed-by: openshell-operator
    app.kubernetes.io/name: openshell
    controller-revision-hash: 25b671a9552a27e5
    openshell-operator.dev/cluster: b854c234-e963-4b4d-ab40-f1712cf30861
  name: openshell-0
  namespace: openshell-team-main-fbdc76612e
  uid: 2a9eb01b-2f81-4bc2-9453-b65ebd481e83
spec:
  containers:
  - args:
    - --config
    - /etc/openshell/gateway.toml
    - --db-url
    - sqlite:/var/openshell/openshell.db
    env:
    - name: OPENSHELL_TELEMETRY_ENABLED
      value: "false"
    - name: OPENSHELL_GATEWAY_CREDENTIAL_KEY_ENCRYPTION_KEY
      valueFrom:
        secretKeyRef:
          key: key-encryption-key
          name: openshell-keys
    image: ghcr.io/nvidia/openshell/gateway:0.0.116
    imagePullPolicy: IfNotPresent
    livenessProbe:
      failureThreshold: 6
      httpGet:
        path: /healthz
        port: health
        scheme: HTTP
      periodSeconds: 10
      successThreshold: 1
      timeoutSeconds: 5
    name: openshell-gateway
    ports:
    - containerPort: 8080
      name: grpc
      protocol: TCP
    - containerPort: 8081
      name: health
      protocol: TCP
    - containerPort: 9090
      name: metrics
      protocol: TCP
    readinessProbe:
      failureThreshold: 6
      httpGet:
        path: /readyz
        port: health
        scheme: HTTP
      periodSeconds: 2
      successThreshold: 1
      timeoutSeconds: 5
    resources:
      limits:
        memory: 1Gi
      requests:
        memory: 1Gi
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      runAsNonRoot: true
      runAsUser: 1000
    startupProbe:
      failureThreshold: 300
      httpGet:
        path: /healthz
        port: health
        scheme: HTTP
      periodSeconds: 1
      successThreshold: 1
      timeoutSeconds: 5
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
    volumeMounts:
    - mountPath: /etc/openshell/gateway.toml
      name: config
      readOnly: true
      subPath: gateway.toml
    - mountPath: /etc/openshell-jwt
      name: jwt
      readOnly: true
    - mountPath: /etc/openshell-tls/server
      name: server-tls
      readOnly: true
    - mountPath: /etc/openshell-tls/client-ca
      name: client-ca
      readOnly: true
    - mountPath: /var/openshell
      name: data
  dnsPolicy: ClusterFirst
  enableServiceLinks: false
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext:
    fsGroup: 1000
    seccompProfile:
      type: RuntimeDefault
  serviceAccount: openshell
  serviceAccountName: openshell
  terminationGracePeriodSeconds: 5
  tolerations:
  - effect: NoExecute
    key: node.kubernetes.io/not-ready
    operator: Exists
    tolerationSeconds: 300
  - effect: NoExecute
    key: node.kubernetes.io/unreachable
    operator: Exists
    tolerationSeconds: 300
  volumes:
  - configMap:
      defaultMode: 420
      name: openshell-config
    name: config
  - name: jwt
    secret:
      defaultMode: 256
      items:
      - key: signing.pem
        path: signing.pem
      - key: public.pem
        path: public.pem
      - key: kid
        path: kid
      secretName: openshell-keys
  - name: server-tls
    secret:
      defaultMode: 420
      secretName: openshell-server-tls
  - name: client-ca
    secret:
      defaultMode: 420
      items:
      - key: ca.crt
        path: ca.crt
      secretName: openshell-server-tls
  - name: data
    persistentVolumeClaim:
      claimName: openshell-data
status:
  conditions:
  - lastProbeTime: null
    lastTransitionTime: null
    status: "True"
    type: Ready
  containerStatuses:
  - image: ghcr.io/nvidia/openshell/gateway:0.0.116
    imageID: ""
    lastState: {}
    name: openshell-gateway
    ready: false
    restartCount: 0
    started: true
    state:
      running:
        startedAt: null
  message: scheduled
  qosClass: Burstable
---
apiVersion: openshell-operator.dev/v1alpha1
kind: Gateway
metadata:
  annotations:
    openshell-operator.dev/identity: 2606f520-2a87-4664-963f-b16ea3b74560
    openshell-operator.dev/identity-endpoint: https://openshell.openshell-team-main-fbdc76612e.svc.cluster.local:8080
    openshell-operator.dev/keys: faa74257621f717ab112fd96069773c5
  finalizers:
  - openshell-operator.dev/finalizer
  generation: 2
  name: main
  namespace: team
  uid: ae0857e3-1b3f-4ca8-97a2-41100ecd105f
spec:
  deletionPolicy: Delete
  drain:
    maxTimeout: 1h0m0s
    timeout: 5m0s
  managed:
    allowPrivilegedSandboxes: true
    extraServerNames:
    - '*.example.com'
    resources:
      limits:
        memory: 1Gi
    version: 0.0.116
  providerProfiles:
  - configMapKeyRef:
      key: profile.yaml
      name: model
  workspace: default
status:
  clientSecretName: main-openshell-client
  conditions:
  - lastTransitionTime: "2026-12-25T22:11:35Z"
    message: connected to OpenShell 0.0.116
    observedGeneration: 2
    reason: Connected
    status: "True"
    type: Ready
  dialect: "0.0"
  endpoint: https://openshell.openshell-team-main-fbdc76612e.svc.cluster.local:8080
  identity: 2606f520-2a87-4664-963f-b16ea3b74560
  observedGeneration: 2
  providerProfiles:
  - model
  runtimeNamespace: openshell-team-main-fbdc76612e
  sandboxes: 3
  sessions: 1
  version: 0.0.116
---
apiVersion: v1
data:
  ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJkekNDQVIyZ0F3SUJBZ0lVWGU0VDNmMzdBM0k4Kys2MFVoRWZBcFlhaVF3d0NnWUlLb1pJemowRUF3SXcKRnpFVk1CTUdBMVVFQXhNTWIzQmxibk5vWld4c0xXTmhNQ0FYRFRJMk1USXlOVEl4TVRFek5Gb1lEekl3TlRZeApNakkxTWpJeE1UTTBXakFYTVJVd0V3WURWUVFERXd4dmNHVnVjMmhsYkd3dFkyRXdXVEFUQmdjcWhrak9QUUlCCkJnZ3Foa2pPUFFNQkJ3TkNBQVFidXd5RkI0UnpoQ1FDc1JjUnc5bkJnQ0J0OEtjK3pFU3lhMWIvRWhzS1dSUHcKdU53UEZ5UkJrMHdlZytpeXNzOEtvKzVrWFlWbmxheDFKeWVBK0h4L28wVXdRekFPQmdOVkhROEJBZjhFQkFNQwpBZ1F3RWdZRFZSMFRBUUgvQkFnd0JnRUIvd0lCQURBZEJnTlZIUTRFRmdRVXdxei85SzI4bHBpLy8vaEJVTzlxClpHY0c2Z3N3Q2dZSUtvWkl6ajBFQXdJRFNBQXdSUUloQVBMemdIZWt5VzVNTEVvWHNQTWExTVJSbjVjNTNtMVYKWG05NURoYS92RkFWQWlCZTJzb2Zha05YMEFncE1UWEwzV2VocXZLTVJHeTdPOFJyNU5RNFowMXBvdz09Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
  tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJsRENDQVR1Z0F3SUJBZ0lVVWRHWHk5M2ZPdFZRa0wwd1AzK2VhOC9reG1Jd0NnWUlLb1pJemowRUF3SXcKRnpFVk1CTUdBMVVFQXhNTWIzQmxibk5vWld4c0xXTmhNQjRYRFRJMk1USXlOVEl4TVRFek5Gb1hEVEkzTVRJeQpOVEl5TVRFek5Gb3dOREVYTUJVR0ExVUVDeE1PYjNCbGJuTm9aV3hzTFhWelpYSXhHVEFYQmdOVkJBTVRFRzl3ClpXNXphR1ZzYkMxamJHbGxiblF3V1RBVEJnY3Foa2pPUFFJQkJnZ3Foa2pPUFFNQkJ3TkNBQVJKMmswb1V1b1cKTEhwcGFDdnhCR29zV09sejNoTnRRTnhQdmpWd2dJOW0zdlZHR3UyNDZoS0dsazJUR1IrL0ZkajNvYzlGeHpidQo0ck0zU0lkSTBnK3RvMGd3UmpBT0JnTlZIUThCQWY4RUJBTUNCNEF3RXdZRFZSMGxCQXd3Q2dZSUt3WUJCUVVICkF3SXdId1lEVlIwakJCZ3dGb0FVd3F6LzlLMjhscGkvLy9oQlVPOXFaR2NHNmdzd0NnWUlLb1pJemowRUF3SUQKUndBd1JBSWdNUzdnVVQxSGdnaDB2Q2QySEdxRUJlTUJGOU9ucUxnN1pYcm9Kb1JSSldRQ0lDdnlKeU55Y3VnOQpsS1plKzE1eW5kbFFLdkNpT3pCRURoZy9qK0lheTFtRgotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
  tls.key: LS0tLS1CRUdJTiBQUklWQVRFIEtFWS0tLS0tCk1JR0hBZ0VBTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEJHMHdhd0lCQVFRZ0NEU09sV0NBdWJZMjV6SjcKL0RuUU9oc1dndXR2QlpYY2JNOUlxRmEreHNxaFJBTkNBQVJKMmswb1V1b1dMSHBwYUN2eEJHb3NXT2x6M2hOdApRTnhQdmpWd2dJOW0zdlZHR3UyNDZoS0dsazJUR1IrL0ZkajNvYzlGeHpidTRyTTNTSWRJMGcrdAotLS0tLUVORCBQUklWQVRFIEtFWS0tLS0tCg==
kind: Secret
metadata:
  annotations:
    openshell-operator.dev/resource: team/main
  labels:
    app.kubernetes.io/instance: openshell
    app.kubernetes.io/managed-by: openshell-operator
    app.kubernetes.io/name: openshell
    openshell-operator.dev/cluster: b854c234-e963-4b4d-ab40-f1712cf30861
  name: main-openshell-client
  namespace: team
  uid: 52455975-3752-40f7-8def-31d9e2bd916f
type: kubernetes.io/tls
---
apiVersion: v1
data:
  MODEL_KEY: bm90LWEtcmVhbC1rZXk=
kind: Secret
metadata:
  name: model
  namespace: team
  uid: a4a99ca4-8d49-4f51-8a0a-f72c9fa05991
type: Opaque
---
apiVersion: v1
data:
  gatewayUID: ae0857e3-1b3f-4ca8-97a2-41100ecd105f
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/managed-by: openshell-operator
  name: main-sentinel-7pohmyjo
  namespace: team
  ownerReferences:
  - apiVersion: openshell-operator.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Gateway
    name: main
    uid: ae0857e3-1b3f-4ca8-97a2-41100ecd105f
  uid: a3065dd2-db00-46ea-a74f-5a4ebdfe2d85
---
apiVersion: v1
data:
  profile.yaml: |
    id: model
    display_name: A model API
    credentials:
      - {name: key, env_vars: [MODEL_KEY], required: true}
      - {name: org, env_vars: [MODEL_ORG]}
    endpoints:
      - {host: model.example.com, port: 443, protocol: rest, access: read-write, enforcement: enforce}
kind: ConfigMap
metadata:
  name: model
  namespace: team
  uid: 80900208-d6a8-462f-bd28-01f8ae3007c8
---
apiVersion: openshell-operator.dev/v1alpha1
kind: Provider
metadata:
  finalizers:
  - openshell-operator.dev/finalizer
  generation: 1
  name: model
  namespace: team
  ownerReferences:
  - apiVersion: openshell-operator.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Gateway
    name: main
    uid: ae0857e3-1b3f-4ca8-97a2-41100ecd105f
  uid: 7798f7dd-7bda-4151-8202-1366a9ac6564
spec:
  credentialsSecretRef:
    name: model
  deletionPolicy: Delete
  gatewayRef:
    name: main
  type: model
status:
  conditions:
  - lastTransitionTime: "2026-12-25T22:11:35Z"
    message: the gateway has the keys of Secret "model"
    observedGeneration: 1
    reason: KeysStored
    status: "True"
    type: Ready
  fingerprint: cd447233ac5fced2
  id: fa40da44-bca5-4264-9ff7-1ee0d00d05ae
  keys:
  - MODEL_KEY
  observedGeneration: 1
  remoteName: model-l3khhczo
  revision: 1
  sandboxes: 1
  updateTime: "2026-12-25T22:11:35Z"
  updatedSandboxes: 1
---
apiVersion: openshell-operator.dev/v1alpha1
kind: Sandbox
metadata:
  finalizers:
  - openshell-operator.dev/finalizer
  generation: 1
  name: agent
  namespace: team
  ownerReferences:
  - apiVersion: openshell-operator.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Gateway
    name: main
    uid: ae0857e3-1b3f-4ca8-97a2-41100ecd105f
  uid: f997eb1c-3cb3-4233-94c2-ea340469a086
spec:
  deletionPolicy: Delete
  env:
  - name: MODE
    value: dev
  gatewayRef:
    name: main
  image: example.com/agent:1
  keyRotationPolicy: Restart
  missingPolicy: Report
  policy:
    driftPolicy: Revert
    inline: |
      version: 1
      network_policies:
        model:
          endpoints:
            - {host: model.example.com, port: 443, protocol: rest, access: read-only, enforcement: enforce}
          binaries: [{path: /usr/bin/curl}]
  providerRefs:
  - name: model
  resources:
    limits:
      cpu: "2"
      memory: 1Gi
  services:
  - name: dashboard
    port: 8080
  state: Running
  updatePolicy: Recreate
status:
  conditions:
  - lastTransitionTime: "2026-12-25T22:11:35Z"
    message: the sandbox has loaded the declared policy
    observedGeneration: 1
    reason: PolicyLoaded
    status: "True"
    type: PolicyApplied
  - lastTransitionTime: "2026-12-25T22:11:35Z"
    message: the sandbox is running
    observedGeneration: 1
    reason: Running
    status: "True"
    type: Ready
  connections: 0
  id: 3cbfcdd3-2275-4b3f-b060-116107c7a39c
  observedGeneration: 1
  phase: Ready
  policy:
    digest: 11d32b3f83c333cd
    revision: 1
  providers:
  - fingerprint: cd447233ac5fced2
    loadTime: "2026-12-25T22:11:35Z"
    name: model
    remoteName: model-l3khhczo
    state: Current
  remoteName: agent-lvjm2yfk
  services:
  - name: dashboard
    port: 8080
    url: https://default--agent-lvjm2yfk--dashboard.openshell.localhost:42941/
  sessions: 0
  tally:
    instance: c80e040d-351d-4e45-9e39-0696295b1db1
    mark: ddb410f0234a356a
---
apiVersion: openshell-operator.dev/v1alpha1
kind: Sandbox
metadata:
  finalizers:
  - openshell-operator.dev/finalizer
  generation: 2
  name: draining
  namespace: team
  ownerReferences:
  - apiVersion: openshell-operator.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Gateway
    name: main
    uid: ae0857e3-1b3f-4ca8-97a2-41100ecd105f
  uid: 9ba34c48-1ff1-4287-a8a7-b316f08fd1bc
spec:
  deletionPolicy: Delete
  drain:
    timeout: 1h0m0s
  gatewayRef:
    name: main
  keyRotationPolicy: Manual
  missingPolicy: Recreate
  state: Stopped
  updatePolicy: Manual
status:
  conditions:
  - lastTransitionTime: "2026-12-25T22:11:35Z"
    message: the sandbox is running
    observedGeneration: 2
    reason: Running
    status: "True"
    type: Ready
  - lastTransitionTime: "2026-12-25T22:11:35Z"
    message: Stop waits for 1 session to close, until 2026-12-25T23:11:36Z
    observedGeneration: 2
    reason: SessionsOpen
    status: "True"
    type: Draining
  - lastTransitionTime: "2026-12-25T22:11:35Z"
    message: Stop waits for 1 session to close, until 2026-12-25T23:11:36Z
    observedGeneration: 2
    reason: SessionsOpen
    status: "True"
    type: Reconciling
  connections: 0
  drain:
    deadline: "2026-12-25T23:11:36Z"
    message: This sandbox is being stopped; /sandbox will stay. Sessions end at 2026-12-25
      23:11:36 UTC (in 60m). Save your work and log out.
    notice: Sent
    reason: Stop
    startTime: "2026-12-25T22:11:36Z"
  id: cc6360bb-2e3f-4cc8-843c-d1c9f1045861
  observedGeneration: 2
  phase: Ready
  remoteName: draining-r4jdco3t
  sessions: 1
  tally:
    instance: 0097e3d9-58f8-4606-8fa6-41044c229ec4
    mark: d199a7873d4f9cef
    sessions:
    - c5217bab-1bb3-4d00-a65e-e5d86a3e1c04
---
apiVersion: openshell-operator.dev/v1alpha1
kind: Sandbox
metadata:
  finalizers:
  - openshell-operator.dev/finalizer
  generation: 2
  name: stopped
  namespace: team
  ownerReferences:
  - apiVersion: openshell-operator.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Gateway
    name: main
    uid: ae0857e3-1b3f-4ca8-97a2-41100ecd105f
  uid: 5e784387-07f3-4c09-8cbd-5bf083b80a37
spec:
  deletionPolicy: Delete
  gatewayRef:
    name: main
  keyRotationPolicy: Manual
  missingPolicy: Recreate
  state: Stopped
  updatePolicy: Manual
status:
  conditions:
  - lastTransitionTime: "2026-12-25T22:11:35Z"
    message: spec.state is Stopped
    observedGeneration: 2
    reason: Stopped
    status: "True"
    type: Ready
  connections: 0
  id: a115ba88-c171-4db6-856b-09dc688c01a1
  observedGeneration: 2
  phase: Stopped
  remoteName: stopped-b6msc5vl
  sessions: 0
  tally:
    instance: 3079707d-1344-47f8-b963-f8538c1f6f03
    mark: 3786ba8416e5be6c
