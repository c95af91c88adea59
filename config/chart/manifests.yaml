apiVersion: v1
kind: Namespace
metadata:
  labels:
    pod-security.kubernetes.io/enforce: restricted
  name: openshell-operator-system
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: gateways.openshell-operator.dev
spec:
  group: openshell-operator.dev
  names:
    categories:
    - openshell
    kind: Gateway
    listKind: GatewayList
    plural: gateways
    shortNames:
    - osgw
    singular: gateway
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.sandboxes
      name: Sandboxes
      type: integer
    - jsonPath: .status.sessions
      name: Sessions
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.endpoint
      name: Endpoint
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Gateway is an OpenShell gateway, which owns the Sandboxes that
          refer to it.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: GatewaySpec says where an OpenShell gateway is, and how its
              sandboxes are treated.
            properties:
              deletionPolicy:
                default: Delete
                description: |-
                  deletionPolicy Retain keeps the real sandboxes, and a managed gateway, running when this Gateway and its
                  Sandboxes are deleted.
                enum:
                - Delete
                - Retain
                type: string
              drain:
                default: {}
                description: drain sets the grace period of this Gateway's sandboxes.
                properties:
                  maxTimeout:
                    default: 1h
                    description: |-
                      maxTimeout caps every Sandbox's timeout while the gateway itself has to go or restart. It runs from the start of
                      that act, but a late notice still gives the Gateway's own timeout.
                    maxLength: 40
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration in h, m or s, such as 90s, 5m or
                        1h30m
                      rule: self.matches('^([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h)){1,4}$')
                  timeout:
                    default: 5m
                    description: timeout is how long sessions may go on after their
                      notice, for each Sandbox that sets no timeout of its own.
                    maxLength: 40
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration in h, m or s, such as 90s, 5m or
                        1h30m
                      rule: self.matches('^([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h)){1,4}$')
                type: object
              external:
                description: external connects to a gateway that runs elsewhere.
                properties:
                  credentialsSecretRef:
                    description: |-
                      credentialsSecretRef names a Secret with any of ca.crt, tls.crt with tls.key, and token. An edit to the Secret
                      takes effect at once.
                    properties:
                      name:
                        description: name of the object.
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: 'must be the name of an object in the same namespace:
                            lower-case letters, digits, ''-'' and ''.'''
                          rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                    required:
                    - name
                    type: object
                  endpoint:
                    description: endpoint is the gateway's URL, such as https://gateway.example.com:443.
                    maxLength: 300
                    type: string
                    x-kubernetes-validations:
                    - message: must be http:// or https://, a host and an optional
                        port, with no path or login, such as https://gateway.example.com:443
                      rule: self.matches('^https?://([A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9.])?|\\[[0-9A-Fa-f:.]+\\])(:[0-9]{1,5})?/?$')
                        && isURL(self) && (url(self).getPort() == '' || int(url(self).getPort())
                        > 0 && int(url(self).getPort()) < 65536)
                  oidc:
                    description: |-
                      oidc logs in with tokens from an issuer. The Secret then holds clientID and clientSecret in place of token, and
                      oidc-ca.crt if the issuer has a private CA.
                    properties:
                      audience:
                        description: audience is sent with each token request. A managed
                          gateway demands it of every token, and defaults to openshell-cli.
                        maxLength: 256
                        type: string
                      issuer:
                        description: issuer is the provider's URL, under which it
                          serves /.well-known/openid-configuration.
                        maxLength: 512
                        type: string
                        x-kubernetes-validations:
                        - message: must be an https:// URL with no login or query,
                            such as https://login.example.com/realms/main
                          rule: self.matches('^https://[^/@?# ]+(/[^?# ]*)?$') &&
                            isURL(self)
                      scopes:
                        description: scopes are sent with each token request.
                        items:
                          maxLength: 256
                          type: string
                        maxItems: 16
                        type: array
                        x-kubernetes-list-type: atomic
                    required:
                    - issuer
                    type: object
                required:
                - endpoint
                type: object
                x-kubernetes-validations:
                - message: oidc needs credentialsSecretRef, for clientID and clientSecret
                  rule: '!has(self.oidc) || has(self.credentialsSecretRef)'
              managed:
                description: managed has the operator run the gateway.
                properties:
                  allowPrivilegedSandboxes:
                    description: |-
                      allowPrivilegedSandboxes lowers the runtime namespace's Pod Security level from restricted to privileged.
                      0.0.x cannot run without it. Without oidc, 0.0.x also mounts an administrator's key in every sandbox pod.
                    type: boolean
                  database:
                    description: database is a PostgreSQL to use in place of SQLite
                      on a volume. It cannot be added or removed later.
                    properties:
                      secretRef:
                        description: secretRef names a Secret whose key uri holds
                          the connection URL. An edit to it restarts the gateway,
                          after a drain.
                        properties:
                          name:
                            description: name of the object.
                            maxLength: 253
                            type: string
                            x-kubernetes-validations:
                            - message: 'must be the name of an object in the same
                                namespace: lower-case letters, digits, ''-'' and ''.'''
                              rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                        required:
                        - name
                        type: object
                    required:
                    - secretRef
                    type: object
                  evictions:
                    description: |-
                      evictions says what an eviction of the gateway's pod or a sandbox's does. Drain, the default, holds it until the
                      sessions have drained, and then moves the pod. Allow lets it through at once.
                    enum:
                    - Drain
                    - Allow
                    type: string
                  extraServerNames:
                    description: |-
                      extraServerNames are further DNS names and IP addresses for the gateway's certificate. A wildcard, such as
                      *.sandboxes.example.com, also becomes the domain of sandboxes' service URLs.
                    items:
                      maxLength: 253
                      type: string
                      x-kubernetes-validations:
                      - message: must be a lower-case DNS name or an IP address, with
                          no scheme or port
                        rule: isIP(self) || self.matches('^([*][.])?[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: set
                  imagePullSecrets:
                    description: imagePullSecrets name Secrets of type kubernetes.io/dockerconfigjson,
                      for the gateway's and the sandboxes' images.
                    items:
                      description: LocalReference names an object in the same namespace.
                      properties:
                        name:
                          description: name of the object.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: 'must be the name of an object in the same namespace:
                              lower-case letters, digits, ''-'' and ''.'''
                            rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                      required:
                      - name
                      type: object
                    maxItems: 8
                    type: array
                    x-kubernetes-list-type: atomic
                  images:
                    description: images replace the ones that OpenShell publishes
                      for the version.
                    properties:
                      default:
                        description: default is the image of a Sandbox that names
                          none.
                        maxLength: 1024
                        type: string
                        x-kubernetes-validations:
                        - message: must be an image reference with no spaces, such
                            as registry.example.com/gateway:0.1.10
                          rule: self.matches('^[!-~]+$')
                      gateway:
                        description: gateway runs the gateway.
                        maxLength: 1024
                        type: string
                        x-kubernetes-validations:
                        - message: must be an image reference with no spaces, such
                            as registry.example.com/gateway:0.1.10
                          rule: self.matches('^[!-~]+$')
                      sandboxRuntime:
                        description: sandboxRuntime supplies the first process of
                          each sandbox, on 0.1.x.
                        maxLength: 1024
                        type: string
                        x-kubernetes-validations:
                        - message: must be an image reference with no spaces, such
                            as registry.example.com/gateway:0.1.10
                          rule: self.matches('^[!-~]+$')
                      supervisor:
                        description: supervisor supervises each sandbox.
                        maxLength: 1024
                        type: string
                        x-kubernetes-validations:
                        - message: must be an image reference with no spaces, such
                            as registry.example.com/gateway:0.1.10
                          rule: self.matches('^[!-~]+$')
                    type: object
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: nodeSelector lists labels that the node must have.
                    maxProperties: 32
                    type: object
                  oidc:
                    description: oidc makes users, and the operator, log in with tokens.
                      Without it the client certificate is an administrator's.
                    properties:
                      adminRole:
                        description: adminRole makes an administrator. OpenShell's
                          default is openshell-admin.
                        maxLength: 256
                        minLength: 1
                        type: string
                      audience:
                        description: audience is sent with each token request. A managed
                          gateway demands it of every token, and defaults to openshell-cli.
                        maxLength: 256
                        type: string
                      credentialsSecretRef:
                        description: |-
                          credentialsSecretRef names a Secret with the operator's clientID and clientSecret, and oidc-ca.crt if the issuer
                          has a private CA. That client needs the admin role.
                        properties:
                          name:
                            description: name of the object.
                            maxLength: 253
                            type: string
                            x-kubernetes-validations:
                            - message: 'must be the name of an object in the same
                                namespace: lower-case letters, digits, ''-'' and ''.'''
                              rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                        required:
                        - name
                        type: object
                      issuer:
                        description: issuer is the provider's URL, under which it
                          serves /.well-known/openid-configuration.
                        maxLength: 512
                        type: string
                        x-kubernetes-validations:
                        - message: must be an https:// URL with no login or query,
                            such as https://login.example.com/realms/main
                          rule: self.matches('^https://[^/@?# ]+(/[^?# ]*)?$') &&
                            isURL(self)
                      rolesClaim:
                        description: rolesClaim is the path to the roles in a token.
                          OpenShell's default is realm_access.roles.
                        maxLength: 256
                        type: string
                      scopes:
                        description: scopes are sent with each token request.
                        items:
                          maxLength: 256
                          type: string
                        maxItems: 16
                        type: array
                        x-kubernetes-list-type: atomic
                      userRole:
                        description: userRole makes a user. OpenShell's default is
                          openshell-user.
                        maxLength: 256
                        minLength: 1
                        type: string
                    required:
                    - credentialsSecretRef
                    - issuer
                    type: object
                    x-kubernetes-validations:
                    - message: set both adminRole and userRole, or neither
                      rule: has(self.adminRole) == has(self.userRole)
                  quota:
                    additionalProperties:
                      description: Quantity is a Kubernetes quantity, such as 2, "0.5",
                        500m or 1Gi.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: must be a quantity, such as 2, 500m or 1Gi
                        rule: 'type(self) == int ? self >= 0 : isQuantity(self)'
                      - message: must be a quantity with no sign, such as 2, 500m
                          or 1Gi
                        rule: type(self) == int || !self.matches('[-+nu]')
                      - message: must be a quantity with an exponent under 100, such
                          as 2, 500m or 1Gi
                        rule: type(self) == int || !self.matches('[eE]...')
                    description: |-
                      quota limits the runtime namespace, as spec.hard of a ResourceQuota does. The gateway's own pod and volume count.
                      A quota on CPU or memory comes with a LimitRange, for containers that set none.
                    maxProperties: 8
                    type: object
                    x-kubernetes-validations:
                    - message: nvidia.com/gpu must be a whole number, such as 1
                      rule: '!(''nvidia.com/gpu'' in self) || (type(self[''nvidia.com/gpu''])
                        == int ? self[''nvidia.com/gpu''] < 1000 : self[''nvidia.com/gpu''].matches(''^[0-9]{1,3}$''))'
                  resources:
                    description: resources of the gateway's container. The default
                      requests 50m of CPU and 128Mi of memory.
                    properties:
                      limits:
                        additionalProperties:
                          description: Quantity is a Kubernetes quantity, such as
                            2, "0.5", 500m or 1Gi.
                          maxLength: 32
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: must be a quantity, such as 2, 500m or 1Gi
                            rule: 'type(self) == int ? self >= 0 : isQuantity(self)'
                          - message: must be a quantity with no sign, such as 2, 500m
                              or 1Gi
                            rule: type(self) == int || !self.matches('[-+nu]')
                          - message: must be a quantity with an exponent under 100,
                              such as 2, 500m or 1Gi
                            rule: type(self) == int || !self.matches('[eE]...')
                        description: limits are the most that it may use. Ask for
                          GPUs here, as nvidia.com/gpu.
                        maxProperties: 8
                        type: object
                        x-kubernetes-validations:
                        - message: nvidia.com/gpu must be a whole number, such as
                            1
                          rule: '!(''nvidia.com/gpu'' in self) || (type(self[''nvidia.com/gpu''])
                            == int ? self[''nvidia.com/gpu''] < 1000 : self[''nvidia.com/gpu''].matches(''^[0-9]{1,3}$''))'
                      requests:
                        additionalProperties:
                          description: Quantity is a Kubernetes quantity, such as
                            2, "0.5", 500m or 1Gi.
                          maxLength: 32
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: must be a quantity, such as 2, 500m or 1Gi
                            rule: 'type(self) == int ? self >= 0 : isQuantity(self)'
                          - message: must be a quantity with no sign, such as 2, 500m
                              or 1Gi
                            rule: type(self) == int || !self.matches('[-+nu]')
                          - message: must be a quantity with an exponent under 100,
                              such as 2, 500m or 1Gi
                            rule: type(self) == int || !self.matches('[eE]...')
                        description: requests are what the sandbox is guaranteed.
                        maxProperties: 8
                        type: object
                        x-kubernetes-validations:
                        - message: nvidia.com/gpu must be a whole number, such as
                            1
                          rule: '!(''nvidia.com/gpu'' in self) || (type(self[''nvidia.com/gpu''])
                            == int ? self[''nvidia.com/gpu''] < 1000 : self[''nvidia.com/gpu''].matches(''^[0-9]{1,3}$''))'
                    type: object
                    x-kubernetes-validations:
                    - message: a request is above its limit; lower the request or
                        raise the limit
                      rule: '!has(self.requests) || !has(self.limits) || [''cpu'',
                        ''memory'', ''ephemeral-storage'', ''nvidia.com/gpu''].all(n,
                        !(n in self.requests) || !(n in self.limits) || type(self.requests[n])
                        != int && !isQuantity(self.requests[n]) || type(self.limits[n])
                        != int && !isQuantity(self.limits[n]) || (type(self.requests[n])
                        == int ? quantity(''0'').add(int(self.requests[n])) : quantity(self.requests[n])).compareTo(type(self.limits[n])
                        == int ? quantity(''0'').add(int(self.limits[n])) : quantity(self.limits[n]))
                        <= 0)'
                  storage:
                    description: storage sizes the gateway's volume and those of its
                      sandboxes.
                    properties:
                      className:
                        description: className is the StorageClass of every new volume.
                          The default is the cluster's. A bound volume keeps its class.
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: must be the name of a StorageClass
                          rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                      sandboxSize:
                        description: sandboxSize is the size of each new sandbox's
                          volume. OpenShell's default is 2Gi.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: must be a quantity, such as 2, 500m or 1Gi
                          rule: 'type(self) == int ? self >= 0 : isQuantity(self)'
                        - message: must be a quantity with no sign, such as 2, 500m
                            or 1Gi
                          rule: type(self) == int || !self.matches('[-+nu]')
                        - message: must be a quantity with an exponent under 100,
                            such as 2, 500m or 1Gi
                          rule: type(self) == int || !self.matches('[eE]...')
                      size:
                        description: size of the gateway's volume. The default is
                          1Gi. It can grow if the class allows that, and never shrinks.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: must be a quantity, such as 2, 500m or 1Gi
                          rule: 'type(self) == int ? self >= 0 : isQuantity(self)'
                        - message: must be a quantity with no sign, such as 2, 500m
                            or 1Gi
                          rule: type(self) == int || !self.matches('[-+nu]')
                        - message: must be a quantity with an exponent under 100,
                            such as 2, 500m or 1Gi
                          rule: type(self) == int || !self.matches('[eE]...')
                    type: object
                  telemetry:
                    description: telemetry lets OpenShell send its anonymous usage
                      reports.
                    type: boolean
                  tolerations:
                    description: tolerations let the pod run on tainted nodes.
                    items:
                      description: |-
                        The pod this Toleration is attached to tolerates any taint that matches
                        the triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: |-
                            Effect indicates the taint effect to match. Empty means match all taint effects.
                            When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: |-
                            Key is the taint key that the toleration applies to. Empty means match all taint keys.
                            If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                          type: string
                        operator:
                          description: |-
                            Operator represents a key's relationship to the value.
                            Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                            Exists is equivalent to wildcard for value, so that a pod can
                            tolerate all taints of a particular category.
                            Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                          type: string
                        tolerationSeconds:
                          description: |-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                            it is not set, which means tolerate the taint forever (do not evict). Zero and
                            negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: |-
                            Value is the taint value the toleration matches to.
                            If the operator is Exists, the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  version:
                    description: version is the release of OpenShell, such as 0.1.10.
                      It cannot move between 0.0.x and 0.1.x.
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: must be a release from 0.0.99 to 0.0.116, or 0.1.x,
                        with no leading v
                      rule: self.matches('^0[.](0[.](99|10[0-9]|11[0-6])|1[.](0|[1-9][0-9]{0,3}))(-[a-z]+([.](0|[1-9][0-9]{0,5}))?)?$')
                    - message: OpenShell cannot move between 0.0.x and 0.1.x in place;
                        create another Gateway and move the Sandboxes to it
                      rule: self.startsWith('0.0.') == oldSelf.startsWith('0.0.')
                required:
                - version
                type: object
                x-kubernetes-validations:
                - message: 'OpenShell 0.0.x runs sandbox pods as root with SYS_ADMIN;
                    set allowPrivilegedSandboxes: true, or use 0.1.x'
                  rule: '!self.version.startsWith(''0.0.'') || has(self.allowPrivilegedSandboxes)
                    && self.allowPrivilegedSandboxes'
                - message: OpenShell 0.0.x has no sandbox runtime image; remove images.sandboxRuntime
                  rule: '!self.version.startsWith(''0.0.'') || !has(self.images) ||
                    !has(self.images.sandboxRuntime)'
                - message: database cannot be added or removed, because the gateway
                    would forget its sandboxes; create another Gateway
                  rule: has(self.database) == has(oldSelf.database)
              providerProfiles:
                description: providerProfiles are imported into the workspace. Each
                  describes a type of Provider; 0.1.x has none built in.
                items:
                  description: ProviderProfile is a file in OpenShell's own profile
                    format, which describes one type of Provider.
                  properties:
                    configMapKeyRef:
                      description: configMapKeyRef names the file. An edit to it takes
                        effect at once.
                      properties:
                        key:
                          description: key of the file in the ConfigMap.
                          maxLength: 253
                          pattern: ^[-._a-zA-Z0-9]+$
                          type: string
                        name:
                          description: name of the object.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: 'must be the name of an object in the same namespace:
                              lower-case letters, digits, ''-'' and ''.'''
                            rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                      required:
                      - key
                      - name
                      type: object
                  required:
                  - configMapKeyRef
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              suspend:
                description: |-
                  suspend makes the operator report on the gateway but change nothing, and holds its deletion. Its Sandboxes
                  have a switch of their own.
                type: boolean
              workspace:
                default: default
                description: workspace holds this Gateway's sandboxes. It is created
                  if missing, and never deleted. Immutable.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: workspace is immutable; create another Gateway for another
                    workspace
                  rule: self == oldSelf
                - message: use at most 19 lower-case letters, digits and single hyphens,
                    with no hyphen at either end
                  rule: self.size() <= 19 && self.matches('^[a-z0-9]+(-[a-z0-9]+)*$')
            type: object
            x-kubernetes-validations:
            - message: set exactly one of external and managed
              rule: has(self.external) != has(self.managed)
            - message: the choice between external and managed is immutable; create
                another Gateway
              rule: has(self.managed) == has(oldSelf.managed)
          status:
            default:
              observedGeneration: -1
            description: GatewayStatus is what the gateway reports now.
            properties:
              clientSecretName:
                description: clientSecretName is the Secret, beside this Gateway,
                  with which to connect to the endpoint.
                type: string
              conditions:
                description: conditions always hold Ready. Reconciling and Stalled
                  are present only while true.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              dialect:
                description: 'dialect is the generation of the wire format in use:
                  0.0 or 0.1.'
                type: string
              endpoint:
                description: endpoint is where the gateway was last reached.
                type: string
              identity:
                description: identity is the id of the workspace, which changes when
                  the gateway is destroyed and rebuilt.
                type: string
              lastEviction:
                description: lastEviction is when a managed gateway was last moved
                  off a node.
                properties:
                  node:
                    description: node is the one that the pod had to leave.
                    type: string
                  time:
                    description: time is when the operator began to take the pod away.
                    format: date-time
                    type: string
                required:
                - time
                type: object
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes. It is -1 until the operator has looked.
                format: int64
                type: integer
              providerProfiles:
                description: providerProfiles are the ids of the profiles that this
                  Gateway has imported.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              rollout:
                description: rollout is present while a restart of the gateway waits
                  for sessions.
                properties:
                  checkTime:
                    description: checkTime is set when the restart is next. Every
                      Sandbox then has to show afresh that nobody is connected.
                    format: date-time
                    type: string
                  revision:
                    description: revision identifies the change that waits.
                    type: string
                  startTime:
                    description: startTime is when it began to wait.
                    format: date-time
                    type: string
                required:
                - revision
                type: object
              runtimeNamespace:
                description: runtimeNamespace holds a managed gateway, with its keys,
                  its database and its sandboxes' pods.
                type: string
              sandboxes:
                description: sandboxes is the number of Sandboxes that refer to this
                  Gateway.
                format: int32
                type: integer
              sentinelName:
                description: sentinelName is the PodTemplate, beside this Gateway,
                  that tells the operator whether a deletion orphans. It never runs.
                type: string
              sessions:
                description: sessions is the sum of their sessions. It is absent when
                  any of them is unknown.
                format: int32
                type: integer
              version:
                description: version is the gateway's release. It is absent while
                  the gateway cannot be reached.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: providers.openshell-operator.dev
spec:
  group: openshell-operator.dev
  names:
    categories:
    - openshell
    kind: Provider
    listKind: ProviderList
    plural: providers
    shortNames:
    - ospr
    singular: provider
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.gatewayRef.name
      name: Gateway
      type: string
    - jsonPath: .spec.type
      name: Type
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.sandboxes
      name: Sandboxes
      type: integer
    - jsonPath: .status.updatedSandboxes
      name: Up-to-date
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.remoteName
      name: Remote name
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      priority: 1
      type: string
    - jsonPath: .status.updateTime
      name: Key age
      priority: 1
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Provider is a set of keys that sandboxes can use but not read.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: ProviderSpec declares a set of keys on a gateway.
            properties:
              credentialsSecretRef:
                description: |-
                  credentialsSecretRef names a Secret whose keys are the profile's variables, such as ANTHROPIC_API_KEY. An edit
                  to the Secret rotates them.
                properties:
                  name:
                    description: name of the object.
                    maxLength: 253
                    type: string
                    x-kubernetes-validations:
                    - message: 'must be the name of an object in the same namespace:
                        lower-case letters, digits, ''-'' and ''.'''
                      rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                required:
                - name
                type: object
              deletionPolicy:
                default: Delete
                description: deletionPolicy Retain keeps the keys on the gateway when
                  this resource is deleted.
                enum:
                - Delete
                - Retain
                type: string
              gatewayRef:
                description: gatewayRef names the Gateway that holds the keys. Immutable.
                properties:
                  name:
                    description: name of the object.
                    maxLength: 253
                    type: string
                    x-kubernetes-validations:
                    - message: 'must be the name of an object in the same namespace:
                        lower-case letters, digits, ''-'' and ''.'''
                      rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: gatewayRef is immutable; create another Provider on the
                    other Gateway
                  rule: self == oldSelf
              remoteName:
                description: |-
                  remoteName is the provider's name on the gateway, which a policy's credential_binding uses. The default is
                  derived from the namespace, the Gateway's name and this resource's name. Immutable.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: use at most 19 lower-case letters, digits and single hyphens,
                    with no hyphen at either end
                  rule: self.size() <= 19 && self.matches('^[a-z0-9]+(-[a-z0-9]+)*$')
              suspend:
                description: suspend makes the operator report on the provider but
                  change nothing, and holds its deletion.
                type: boolean
              type:
                description: type is the id of a profile, which says what keys there
                  are and where they may be sent. Immutable.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: 'must be the id of a profile: lower-case letters and digits,
                    joined by single hyphens'
                  rule: self.matches('^[a-z0-9]+(-[a-z0-9]+)*$')
                - message: type is immutable; create another Provider for another
                    type
                  rule: self == oldSelf
            required:
            - credentialsSecretRef
            - gatewayRef
            - type
            type: object
            x-kubernetes-validations:
            - fieldPath: .remoteName
              message: remoteName is immutable; create another Provider for another
                name
              rule: has(self.remoteName) == has(oldSelf.remoteName) && (!has(self.remoteName)
                || self.remoteName == oldSelf.remoteName)
          status:
            default:
              observedGeneration: -1
            description: ProviderStatus is what the gateway reports now.
            properties:
              conditions:
                description: conditions always hold Ready. Reconciling and Stalled
                  are present only while true.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              fingerprint:
                description: fingerprint changes when a value does. It is salted,
                  stretched and cut short.
                type: string
              id:
                description: id is the gateway's id of the provider that this resource
                  last owned.
                type: string
              keys:
                description: keys are the names of the variables.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes. It is -1 until the operator has looked.
                format: int64
                type: integer
              remoteName:
                description: remoteName is the provider's name on the gateway.
                type: string
              revision:
                description: revision is the gateway's count of writes to the provider,
                  which shows an edit by hand.
                format: int64
                type: integer
              sandboxes:
                description: sandboxes is the number of Sandboxes that have this Provider
                  attached.
                format: int32
                type: integer
              updateTime:
                description: updateTime is when the gateway took the present values.
                format: date-time
                type: string
              updatedSandboxes:
                description: updatedSandboxes is how many of them have loaded the
                  present keys. Each says more in its status.providers.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .spec.gatewayRef.name
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: sandboxes.openshell-operator.dev
spec:
  group: openshell-operator.dev
  names:
    categories:
    - openshell
    kind: Sandbox
    listKind: SandboxList
    plural: sandboxes
    shortNames:
    - osbx
    singular: sandbox
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.gatewayRef.name
      name: Gateway
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.sessions
      name: Sessions
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.remoteName
      name: Remote name
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      priority: 1
      type: string
    - jsonPath: .status.drain.deadline
      name: Drain deadline
      priority: 1
      type: string
    - jsonPath: .status.restarts
      name: Restarts
      priority: 1
      type: integer
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Sandbox is an OpenShell sandbox.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: SandboxSpec declares an OpenShell sandbox.
            properties:
              adopt:
                description: adopt takes over the existing sandbox remoteName, with
                  no restart. It is the proof of ownership, so keep it.
                properties:
                  id:
                    description: id is the sandbox's id, so that another sandbox of
                      the same name is never taken.
                    maxLength: 64
                    minLength: 1
                    type: string
                required:
                - id
                type: object
              command:
                description: |-
                  command is the main process, run with no shell. The default is a login shell. On Kubernetes it passes
                  through a Pod, where $$ stands for $. Needs OpenShell 0.0.111.
                items:
                  maxLength: 32768
                  type: string
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
              deletionPolicy:
                default: Delete
                description: deletionPolicy Retain keeps the real sandbox running
                  when this resource is deleted.
                enum:
                - Delete
                - Retain
                type: string
              drain:
                description: drain sets how sessions are treated before anything cuts
                  them.
                properties:
                  timeout:
                    description: |-
                      timeout is how long sessions may go on after their notice. The default is the Gateway's. An edit moves the
                      deadline of a drain under way.
                    maxLength: 40
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration in h, m or s, such as 90s, 5m or
                        1h30m
                      rule: self.matches('^([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h)){1,4}$')
                  warnTerminals:
                    description: |-
                      warnTerminals prints the notice in every interactive bash. The default is true. It works through a
                      PROMPT_COMMAND that is set when the sandbox is created, so turning it on later has no effect until a recreation.
                    type: boolean
                type: object
              env:
                description: env is the environment of every process. The agent can
                  read it, so it is no place for keys.
                items:
                  description: EnvVar is an environment variable.
                  properties:
                    name:
                      description: name of the variable.
                      maxLength: 256
                      type: string
                      x-kubernetes-validations:
                      - message: use only letters, digits and '_', and do not start
                          with a digit
                        rule: self.matches('^[A-Za-z_][A-Za-z0-9_]*$')
                      - message: OpenShell reserves the prefix OPENSHELL_; choose
                          another name
                        rule: '!self.startsWith(''OPENSHELL_'')'
                    value:
                      description: value of the variable, on one line. On Kubernetes
                        it passes through a Pod, where $$ stands for $.
                      maxLength: 8192
                      type: string
                      x-kubernetes-validations:
                      - message: must be one line; in YAML, quote the value or use
                          |- in place of |
                        rule: '!self.matches(''[\\n\\r\\x00]'')'
                  required:
                  - name
                  type: object
                maxItems: 127
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              expireTime:
                description: |-
                  expireTime is when the sandbox starts to drain, and then stops, such as 2027-01-31T18:00:00Z. Move or remove
                  it to start the sandbox again.
                format: date-time
                pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                type: string
              gatewayRef:
                description: gatewayRef names the Gateway that runs this sandbox.
                  Immutable.
                properties:
                  name:
                    description: name of the object.
                    maxLength: 253
                    type: string
                    x-kubernetes-validations:
                    - message: 'must be the name of an object in the same namespace:
                        lower-case letters, digits, ''-'' and ''.'''
                      rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: gatewayRef is immutable; a sandbox cannot move, so create
                    another Sandbox on the other Gateway
                  rule: self == oldSelf
              image:
                description: image is the container image. The default is the gateway's.
                maxLength: 1024
                type: string
                x-kubernetes-validations:
                - message: must be an image reference with no spaces, such as registry.example.com/agent:1
                  rule: self.matches('^[!-~]+$')
              keyRotationPolicy:
                default: Manual
                description: |-
                  keyRotationPolicy says what happens when a key is rotated or attached, which a running process does not see.
                  Manual reports that a restart is needed. Restart drains, stops and starts the sandbox; /sandbox stays.
                enum:
                - Manual
                - Restart
                type: string
              missingPolicy:
                default: Recreate
                description: |-
                  missingPolicy says what happens when the sandbox vanishes from the gateway. Recreate makes a new, empty one.
                  Report only says so.
                enum:
                - Recreate
                - Report
                type: string
              nodeSelector:
                additionalProperties:
                  type: string
                description: nodeSelector lists labels that the node must have.
                maxProperties: 32
                type: object
              policy:
                description: |-
                  policy says what the sandbox may do. Without one it has its image's or the gateway's, which is left alone.
                  Removing it removes every network rule.
                properties:
                  configMapKeyRef:
                    description: configMapKeyRef names the file in a ConfigMap. An
                      edit to it takes effect at once.
                    properties:
                      key:
                        description: key of the file in the ConfigMap.
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                      name:
                        description: name of the object.
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: 'must be the name of an object in the same namespace:
                            lower-case letters, digits, ''-'' and ''.'''
                          rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                    required:
                    - key
                    - name
                    type: object
                  driftPolicy:
                    default: Revert
                    description: |-
                      driftPolicy says what happens to a change made by hand. Revert undoes it. Report only shows it, until the
                      declared policy next changes.
                    enum:
                    - Revert
                    - Report
                    type: string
                  inline:
                    description: 'inline is the text of the file, so write it after
                      `inline: |`.'
                    maxLength: 262144
                    minLength: 1
                    type: string
                type: object
                x-kubernetes-validations:
                - message: set exactly one of inline and configMapKeyRef
                  rule: has(self.inline) != has(self.configMapKeyRef)
              providerRefs:
                description: providerRefs names the Providers, of the same Gateway,
                  whose keys the sandbox may use.
                items:
                  description: LocalReference names an object in the same namespace.
                  properties:
                    name:
                      description: name of the object.
                      maxLength: 253
                      type: string
                      x-kubernetes-validations:
                      - message: 'must be the name of an object in the same namespace:
                          lower-case letters, digits, ''-'' and ''.'''
                        rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                  required:
                  - name
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              remoteName:
                description: |-
                  remoteName is the sandbox's name on the gateway. The default is derived from the namespace, the Gateway's
                  name and this resource's name. Immutable.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: use at most 19 lower-case letters, digits and single hyphens,
                    with no hyphen at either end
                  rule: self.size() <= 19 && self.matches('^[a-z0-9]+(-[a-z0-9]+)*$')
              resources:
                description: resources are the sandbox's CPU, memory and GPUs.
                properties:
                  limits:
                    additionalProperties:
                      description: Quantity is a Kubernetes quantity, such as 2, "0.5",
                        500m or 1Gi.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: must be a quantity, such as 2, 500m or 1Gi
                        rule: 'type(self) == int ? self >= 0 : isQuantity(self)'
                      - message: must be a quantity with no sign, such as 2, 500m
                          or 1Gi
                        rule: type(self) == int || !self.matches('[-+nu]')
                      - message: must be a quantity with an exponent under 100, such
                          as 2, 500m or 1Gi
                        rule: type(self) == int || !self.matches('[eE]...')
                    description: limits are the most that it may use. Ask for GPUs
                      here, as nvidia.com/gpu.
                    maxProperties: 8
                    type: object
                    x-kubernetes-validations:
                    - message: nvidia.com/gpu must be a whole number, such as 1
                      rule: '!(''nvidia.com/gpu'' in self) || (type(self[''nvidia.com/gpu''])
                        == int ? self[''nvidia.com/gpu''] < 1000 : self[''nvidia.com/gpu''].matches(''^[0-9]{1,3}$''))'
                  requests:
                    additionalProperties:
                      description: Quantity is a Kubernetes quantity, such as 2, "0.5",
                        500m or 1Gi.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: must be a quantity, such as 2, 500m or 1Gi
                        rule: 'type(self) == int ? self >= 0 : isQuantity(self)'
                      - message: must be a quantity with no sign, such as 2, 500m
                          or 1Gi
                        rule: type(self) == int || !self.matches('[-+nu]')
                      - message: must be a quantity with an exponent under 100, such
                          as 2, 500m or 1Gi
                        rule: type(self) == int || !self.matches('[eE]...')
                    description: requests are what the sandbox is guaranteed.
                    maxProperties: 8
                    type: object
                    x-kubernetes-validations:
                    - message: nvidia.com/gpu must be a whole number, such as 1
                      rule: '!(''nvidia.com/gpu'' in self) || (type(self[''nvidia.com/gpu''])
                        == int ? self[''nvidia.com/gpu''] < 1000 : self[''nvidia.com/gpu''].matches(''^[0-9]{1,3}$''))'
                type: object
                x-kubernetes-validations:
                - message: a request is above its limit; lower the request or raise
                    the limit
                  rule: '!has(self.requests) || !has(self.limits) || [''cpu'', ''memory'',
                    ''ephemeral-storage'', ''nvidia.com/gpu''].all(n, !(n in self.requests)
                    || !(n in self.limits) || type(self.requests[n]) != int && !isQuantity(self.requests[n])
                    || type(self.limits[n]) != int && !isQuantity(self.limits[n])
                    || (type(self.requests[n]) == int ? quantity(''0'').add(int(self.requests[n]))
                    : quantity(self.requests[n])).compareTo(type(self.limits[n]) ==
                    int ? quantity(''0'').add(int(self.limits[n])) : quantity(self.limits[n]))
                    <= 0)'
              restartPolicy:
                description: |-
                  restartPolicy says when a sandbox that has ended is started again, with its files. The default is Always with no
                  command. A command is by default run again only if its pod was lost. On 0.0.x it needs a managed gateway.
                enum:
                - Always
                - OnFailure
                - Never
                type: string
              runtimeClassName:
                description: runtimeClassName selects a RuntimeClass in the gateway's
                  cluster.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: 'must be the name of a RuntimeClass: lower-case letters,
                    digits, ''-'' and ''.'''
                  rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
              services:
                description: services are ports on the sandbox's loopback that the
                  gateway serves. Their URLs are in status.
                items:
                  description: Service is a port that the gateway serves.
                  properties:
                    name:
                      description: name is part of the URL.
                      maxLength: 253
                      type: string
                      x-kubernetes-validations:
                      - message: use at most 19 lower-case letters, digits and single
                          hyphens, with no hyphen at either end
                        rule: self.size() <= 19 && self.matches('^[a-z0-9]+(-[a-z0-9]+)*$')
                    port:
                      description: port is where the program listens, on 127.0.0.1.
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                  required:
                  - name
                  - port
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              state:
                default: Running
                description: state Stopped drains and stops the sandbox. Its id and
                  its /sandbox directory stay.
                enum:
                - Running
                - Stopped
                type: string
              storage:
                description: storage sizes the sandbox's disk. It needs a managed
                  gateway. The default is the Gateway's storage.sandboxSize.
                properties:
                  size:
                    description: size of the disk, such as 20Gi. It can grow if the
                      StorageClass allows that, and never shrinks.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a size in Mi, Gi or Ti, such as 20Gi
                      rule: self.matches('^[0-9]{1,9}([.][0-9]{1,3})?[MGT]i?$') &&
                        self.matches('[1-9]')
                    - message: a disk cannot shrink; keep the size, or remove spec.storage
                        to leave the disk as it is
                      rule: '!isQuantity(self) || quantity(self).compareTo(quantity(oldSelf))
                        >= 0'
                type: object
              suspend:
                description: suspend makes the operator report on the sandbox but
                  change nothing, and holds its deletion.
                type: boolean
              tolerations:
                description: tolerations let the pod run on tainted nodes.
                items:
                  description: |-
                    The pod this Toleration is attached to tolerates any taint that matches
                    the triple <key,value,effect> using the matching operator <operator>.
                  properties:
                    effect:
                      description: |-
                        Effect indicates the taint effect to match. Empty means match all taint effects.
                        When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                      type: string
                    key:
                      description: |-
                        Key is the taint key that the toleration applies to. Empty means match all taint keys.
                        If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                      type: string
                    operator:
                      description: |-
                        Operator represents a key's relationship to the value.
                        Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                        Exists is equivalent to wildcard for value, so that a pod can
                        tolerate all taints of a particular category.
                        Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                      type: string
                    tolerationSeconds:
                      description: |-
                        TolerationSeconds represents the period of time the toleration (which must be
                        of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                        it is not set, which means tolerate the taint forever (do not evict). Zero and
                        negative values will be treated as 0 (evict immediately) by the system.
                      format: int64
                      type: integer
                    value:
                      description: |-
                        Value is the taint value the toleration matches to.
                        If the operator is Exists, the value should be empty, otherwise just a regular string.
                      type: string
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              tty:
                description: tty gives the command a terminal. Needs OpenShell 0.0.111.
                type: boolean
              updatePolicy:
                default: Manual
                description: |-
                  updatePolicy says what an edit does that a live sandbox cannot take. Manual reports it as waiting. Rebuild
                  drains and makes a new sandbox on the same disk, and needs a managed gateway. Recreate does so on an empty disk.
                enum:
                - Manual
                - Rebuild
                - Recreate
                type: string
            required:
            - gatewayRef
            type: object
            x-kubernetes-validations:
            - fieldPath: .remoteName
              message: remoteName is immutable; create another Sandbox for another
                name
              rule: has(self.remoteName) == has(oldSelf.remoteName) && (!has(self.remoteName)
                || self.remoteName == oldSelf.remoteName)
          status:
            default:
              observedGeneration: -1
              phase: Pending
            description: SandboxStatus is what the gateway reports now.
            properties:
              conditions:
                description: conditions always hold Ready. Reconciling and Stalled
                  are present only while true.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              connections:
                description: connections counts live TCP connections, such as dashboard
                  tabs, which hold nothing. It is absent when unknown.
                format: int32
                type: integer
              drain:
                description: drain is present while an act waits for sessions.
                properties:
                  checkTime:
                    description: checkTime is the Gateway's status.rollout.checkTime
                      that this drain last answered.
                    format: date-time
                    type: string
                  complete:
                    description: complete is set when nothing holds the act back any
                      more.
                    type: boolean
                  deadline:
                    description: deadline is when the act goes ahead regardless.
                    format: date-time
                    type: string
                  message:
                    description: message is the latest notice, as terminals show it.
                    type: string
                  notice:
                    description: 'notice says whether that notice was written: Sent,
                      Failed or Disabled.'
                    type: string
                  reason:
                    description: |-
                      reason is the act that waits: Delete, Stop, Expire, Recreate, Rebuild, Restart (for new keys), RestartRequest,
                      Evict, GatewayDelete or GatewayRollout.
                    type: string
                  reminded:
                    description: reminded is set once the second notice, near the
                      deadline, has been tried.
                    type: boolean
                  revision:
                    description: revision is the Gateway's status.rollout.revision,
                      while this drain also serves a rollout.
                    type: string
                  startTime:
                    description: startTime is the first attempt to warn. It is absent
                      when there has been nobody to warn.
                    format: date-time
                    type: string
                required:
                - reason
                type: object
              exitCode:
                description: exitCode is that of the main process, while the sandbox
                  has ended.
                format: int32
                type: integer
              firstStartTime:
                description: firstStartTime is when the sandbox was created. It is
                  present only until the sandbox has run.
                format: date-time
                type: string
              id:
                description: id is the gateway's id of the sandbox that this resource
                  last owned. A recreated sandbox has a new one.
                type: string
              lastEviction:
                description: lastEviction is when it was last moved off a node.
                properties:
                  node:
                    description: node is the one that the pod had to leave.
                    type: string
                  time:
                    description: time is when the operator began to take the pod away.
                    format: date-time
                    type: string
                required:
                - time
                type: object
              lastHandledRestart:
                description: lastHandledRestart is the last value of the restart annotation
                  that needs no more action.
                type: string
              lastTermination:
                description: lastTermination is how it last ended.
                properties:
                  exitCode:
                    description: exitCode is that of the main process, if it had one.
                    format: int32
                    type: integer
                  id:
                    description: id is the sandbox that ended.
                    type: string
                  message:
                    description: message gives the cause, on a managed gateway in
                      the pod's own words.
                    type: string
                  observedGeneration:
                    description: observedGeneration is the Sandbox's generation at
                      that time. An edit after it ends the back-off.
                    format: int64
                    type: integer
                  reason:
                    description: reason is Completed, SandboxFailed, OutOfMemory,
                      PodLost or StartTimedOut.
                    type: string
                  restartTime:
                    description: restartTime is when the next run began.
                    format: date-time
                    type: string
                  restarts:
                    description: restarts is the part of status.restarts that the
                      operator has made, and not the gateway.
                    format: int32
                    type: integer
                  streak:
                    description: streak counts the runs in a row, up to this one,
                      that ended within ten minutes. It sets the back-off.
                    format: int32
                    type: integer
                  time:
                    description: time is when the operator saw the end.
                    format: date-time
                    type: string
                required:
                - id
                - message
                - reason
                - streak
                - time
                type: object
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes. It is -1 until the operator has looked.
                format: int64
                type: integer
              outdatedInstance:
                description: outdatedInstance is the run of the main process that
                  the RestartNeeded condition is about.
                type: string
              phase:
                description: |-
                  phase is the gateway's: Provisioning, Ready, Stopping, Stopped, Starting, Suspending, Suspended, Completed,
                  Error or Deleting. Otherwise it is Pending, Missing or Unknown.
                type: string
              policy:
                description: policy is present while the operator looks after the
                  policy. The PolicyApplied condition sums it up.
                properties:
                  digest:
                    description: digest identifies the declared policy that was sent,
                      which tells an edit to it from a change by hand.
                    type: string
                  failedFile:
                    description: failedFile is a digest of the file that the sandbox
                      could not load. It is not sent again.
                    type: string
                  loadError:
                    description: loadError is the sandbox's reason.
                    type: string
                  pathsChanged:
                    description: pathsChanged is set while a change to filesystem_policy
                      waits for the next start.
                    type: boolean
                  revision:
                    description: revision is the gateway's number for the policy that
                      the sandbox should have.
                    format: int64
                    type: integer
                type: object
              providers:
                description: providers are the Providers that are attached.
                items:
                  description: Attachment is a Provider that a sandbox has.
                  properties:
                    fingerprint:
                      description: fingerprint is that of the keys which state is
                        about, as in the Provider's status.
                      type: string
                    loadTime:
                      description: loadTime is when the sandbox was seen to have them.
                      format: date-time
                      type: string
                    name:
                      description: name of the Provider.
                      type: string
                    remoteName:
                      description: remoteName is its name on the gateway.
                      type: string
                    state:
                      description: state is Loading, then Loaded once new processes
                        get the keys, and Current once every process has them.
                      type: string
                  required:
                  - name
                  - remoteName
                  - state
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              remoteName:
                description: remoteName is the sandbox's name on the gateway.
                type: string
              restarts:
                description: restarts counts how often the sandbox has been started
                  again after it had ended.
                format: int32
                type: integer
              services:
                description: services are the ports that the gateway serves.
                items:
                  description: ServiceStatus is a port that the gateway serves.
                  properties:
                    name:
                      description: name of the service.
                      type: string
                    port:
                      description: port in the sandbox.
                      format: int32
                      type: integer
                    url:
                      description: url is absent while the gateway cannot be asked,
                        and on a gateway that routes no services.
                      type: string
                  required:
                  - name
                  - port
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              sessions:
                description: sessions counts live shells, execs, copies and SSH forwards,
                  which hold a drain. It is absent when unknown.
                format: int32
                type: integer
              tally:
                description: tally is the operator's own checkpoint of the session
                  count.
                properties:
                  instance:
                    description: instance is the run of the sandbox's main process.
                    type: string
                  mark:
                    description: mark identifies the last line of the sandbox's log
                      that this checkpoint includes.
                    type: string
                  ports:
                    description: ports has an entry for each TCP relay that was open.
                    items:
                      format: int32
                      type: integer
                    type: array
                    x-kubernetes-list-type: atomic
                  sessions:
                    description: sessions are the ids of the SSH relays that were
                      open.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - mark
                type: object
            type: object
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .spec.gatewayRef.name
    - jsonPath: .status.id
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: openshell-operator
  namespace: openshell-operator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: openshell-operator
  namespace: openshell-operator-system
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - create
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
  - delete
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: openshell-operator-leader-election
  namespace: openshell-operator-system
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
  - get
  - update
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
  name: openshell-edit
rules:
- apiGroups:
  - openshell-operator.dev
  resources:
  - providers
  - sandboxes
  verbs:
  - create
  - delete
  - deletecollection
  - get
  - list
  - patch
  - update
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openshell-gateway-admin
rules:
- apiGroups:
  - openshell-operator.dev
  resources:
  - gateways
  verbs:
  - create
  - delete
  - deletecollection
  - get
  - list
  - patch
  - update
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openshell-operator
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  - secrets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - podtemplates
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - openshell-operator.dev
  resources:
  - gateways
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - openshell-operator.dev
  resources:
  - gateways/finalizers
  - gateways/status
  - providers/status
  - sandboxes/status
  verbs:
  - update
- apiGroups:
  - openshell-operator.dev
  resources:
  - providers
  - sandboxes
  verbs:
  - delete
  - get
  - list
  - patch
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openshell-operator-cluster
rules:
- apiGroups:
  - ""
  resourceNames:
  - kube-system
  resources:
  - namespaces
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openshell-operator-managed
rules:
- apiGroups:
  - ""
  resourceNames:
  - openshell-config
  resources:
  - configmaps
  verbs:
  - create
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resourceNames:
  - openshell
  resources:
  - limitranges
  - resourcequotas
  verbs:
  - create
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resources:
  - nodes
  - persistentvolumeclaims
  verbs:
  - get
- apiGroups:
  - ""
  resourceNames:
  - openshell-data
  resources:
  - persistentvolumeclaims
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resourceNames:
  - openshell-0
  resources:
  - pods
  verbs:
  - delete
  - get
  - list
  - watch
- apiGroups:
  - ""
  resourceNames:
  - openshell-client-tls
  - openshell-inputs
  - openshell-keys
  - openshell-registry
  - openshell-server-tls
  resources:
  - secrets
  verbs:
  - create
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resourceNames:
  - openshell
  - openshell-sandbox
  resources:
  - serviceaccounts
  verbs:
  - create
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resourceNames:
  - openshell
  - openshell-peer
  resources:
  - services
  verbs:
  - create
  - get
  - list
  - patch
  - watch
- apiGroups:
  - admissionregistration.k8s.io
  resources:
  - validatingwebhookconfigurations
  verbs:
  - list
  - watch
- apiGroups:
  - admissionregistration.k8s.io
  resourceNames:
  - openshell-operator-managed-evictions
  resources:
  - validatingwebhookconfigurations
  verbs:
  - get
  - update
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - sandboxes.agents.x-k8s.io
  resources:
  - customresourcedefinitions
  verbs:
  - get
- apiGroups:
  - apps
  resourceNames:
  - openshell
  resources:
  - statefulsets
  verbs:
  - create
  - get
  - list
  - patch
  - watch
- apiGroups:
  - networking.k8s.io
  resourceNames:
  - openshell-sandbox-ssh
  resources:
  - networkpolicies
  verbs:
  - create
  - get
  - list
  - patch
  - watch
- apiGroups:
  - rbac.authorization.k8s.io
  resources:
  - clusterrolebindings
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - rbac.authorization.k8s.io
  resourceNames:
  - openshell-operator-managed-pods
  - openshell-runtime-0.0
  - openshell-runtime-0.0-cluster
  - openshell-runtime-0.1
  - openshell-runtime-0.1-cluster
  resources:
  - clusterroles
  verbs:
  - bind
- apiGroups:
  - rbac.authorization.k8s.io
  resourceNames:
  - openshell
  - openshell-operator
  resources:
  - rolebindings
  verbs:
  - create
  - get
  - list
  - patch
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openshell-operator-managed-clients
rules:
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
  - delete
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openshell-operator-managed-pods
rules:
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims
  verbs:
  - create
  - delete
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resources:
  - pods/log
  verbs:
  - get
- apiGroups:
  - agents.x-k8s.io
  resources:
  - sandboxes
  verbs:
  - get
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openshell-runtime-0.0
rules:
- apiGroups:
  - agents.x-k8s.io
  resources:
  - sandboxes
  - sandboxes/status
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openshell-runtime-0.0-cluster
rules:
- apiGroups:
  - authentication.k8s.io
  resources:
  - tokenreviews
  verbs:
  - create
- apiGroups:
  - ""
  resources:
  - nodes
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openshell-runtime-0.1
rules:
- apiGroups:
  - agents.x-k8s.io
  resources:
  - sandboxes
  - sandboxes/status
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - services
  verbs:
  - create
  - get
- apiGroups:
  - networking.k8s.io
  resources:
  - networkpolicies
  verbs:
  - create
  - get
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
  - delete
  - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openshell-runtime-0.1-cluster
rules:
- apiGroups:
  - authentication.k8s.io
  resources:
  - tokenreviews
  verbs:
  - create
- apiGroups:
  - ""
  resources:
  - nodes
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
- apiGroups:
  - node.k8s.io
  resources:
  - runtimeclasses
  verbs:
  - get
- apiGroups:
  - scheduling.k8s.io
  resources:
  - priorityclasses
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
  name: openshell-view
rules:
- apiGroups:
  - openshell-operator.dev
  resources:
  - gateways
  - providers
  - sandboxes
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: openshell-operator
  namespace: openshell-operator-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: openshell-operator
subjects:
- kind: ServiceAccount
  name: openshell-operator
  namespace: openshell-operator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: openshell-operator-leader-election
  namespace: openshell-operator-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: openshell-operator-leader-election
subjects:
- kind: ServiceAccount
  name: openshell-operator
  namespace: openshell-operator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: openshell-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: openshell-operator
subjects:
- kind: ServiceAccount
  name: openshell-operator
  namespace: openshell-operator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: openshell-operator-cluster
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: openshell-operator-cluster
subjects:
- kind: ServiceAccount
  name: openshell-operator
  namespace: openshell-operator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: openshell-operator-managed
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: openshell-operator-managed
subjects:
- kind: ServiceAccount
  name: openshell-operator
  namespace: openshell-operator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: openshell-operator-managed-clients
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: openshell-operator-managed-clients
subjects:
- kind: ServiceAccount
  name: openshell-operator
  namespace: openshell-operator-system
---
apiVersion: v1
kind: Secret
metadata:
  name: openshell-operator-managed-evictions
  namespace: openshell-operator-system
---
apiVersion: v1
kind: Service
metadata:
  name: openshell-operator-managed-evictions
  namespace: openshell-operator-system
spec:
  ports:
  - name: webhook
    port: 443
    targetPort: webhook
  selector:
    app.kubernetes.io/name: openshell-operator
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: openshell-operator
  name: openshell-operator-metrics
  namespace: openshell-operator-system
spec:
  ports:
  - name: metrics
    port: 8080
    targetPort: metrics
  selector:
    app.kubernetes.io/name: openshell-operator
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: openshell-operator
  name: openshell-operator
  namespace: openshell-operator-system
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: openshell-operator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: openshell-operator
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app.kubernetes.io/name: openshell-operator
              topologyKey: kubernetes.io/hostname
            weight: 100
      containers:
      - args:
        - --namespace=$(POD_NAMESPACE)
        - --leader-elect
        - --metrics-bind-address=:8080
        - --health-probe-bind-address=:8081
        - --webhook-port=9443
        env:
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        - name: NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        - name: GOMEMLIMIT
          valueFrom:
            resourceFieldRef:
              divisor: "1"
              resource: limits.memory
        image: localhost/openshell-operator:dev
        livenessProbe:
          failureThreshold: 6
          httpGet:
            path: /healthz
            port: health
          timeoutSeconds: 5
        name: manager
        ports:
        - containerPort: 8080
          name: metrics
        - containerPort: 8081
          name: health
        - containerPort: 9443
          name: webhook
        readinessProbe:
          httpGet:
            path: /readyz
            port: health
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          limits:
            memory: 512Mi
          requests:
            cpu: 20m
            memory: 96Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        volumeMounts:
        - mountPath: /etc/webhook
          name: webhook-certificate
          readOnly: true
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: openshell-operator
      terminationGracePeriodSeconds: 3900
      volumes:
      - name: webhook-certificate
        secret:
          optional: true
          secretName: openshell-operator-managed-evictions
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: openshell-operator-managed
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: request.userInfo.username == 'system:serviceaccount:openshell-operator-system:openshell-operator'
    name: the-operator
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ""
      - apps
      - networking.k8s.io
      - rbac.authorization.k8s.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - clusterrolebindings
      - configmaps
      - limitranges
      - namespaces
      - networkpolicies
      - persistentvolumeclaims
      - pods
      - resourcequotas
      - rolebindings
      - secrets
      - serviceaccounts
      - services
      - statefulsets
  validations:
  - expression: variables.place.matches('-[0-9a-f]{10}$') && variables.prefixes.exists(prefix,
      variables.place.startsWith(prefix)) || request.kind.kind in ['ConfigMap', 'Secret']
      && variables.place == request.userInfo.username.split(':')[2] || request.kind.kind
      == 'Secret' && request.name.endsWith('-openshell-client')
    message: the operator may write this only in the runtime namespace of a Gateway
      that it serves
    reason: Forbidden
  variables:
  - expression: '[''openshell-'']'
    name: prefixes
  - expression: 'request.kind.kind in [''Namespace'', ''ClusterRoleBinding''] ? request.name
      : request.namespace'
    name: place
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: openshell-sessions
spec:
  failurePolicy: Ignore
  matchConditions:
  - expression: oldObject.spec.?deletionPolicy.orValue('') != 'Retain'
    name: not-retained
  - expression: '!has(request.options) || request.options == null || oldObject.kind
      != ''Gateway'' || request.options.?propagationPolicy.orValue('''') != ''Orphan'''
    name: not-orphaning
  matchConstraints:
    resourceRules:
    - apiGroups:
      - openshell-operator.dev
      apiVersions:
      - v1alpha1
      operations:
      - DELETE
      resources:
      - gateways
      - sandboxes
  validations:
  - expression: variables.sessions <= 0
    messageExpression: 'oldObject.kind + '' "'' + oldObject.metadata.name + ''" has
      '' + string(variables.sessions) + (variables.sessions == 1 ? '' live session.
      '' : '' live sessions. '') + variables.fate'
  - expression: variables.sessions >= 0 || !variables.inUse
    messageExpression: oldObject.kind + ' "' + oldObject.metadata.name + '" has an
      unknown number of live sessions. ' + variables.fate
  variables:
  - expression: oldObject.?status.?sessions.orValue(-1)
    name: sessions
  - expression: oldObject.?status.?id.hasValue() && oldObject.status.?phase.orValue('')
      != 'Missing' || oldObject.?status.?sandboxes.orValue(0) > 0
    name: inUse
  - expression: 'oldObject.metadata.?annotations[?''openshell-operator.dev/skip-drain''].orValue('''')
      == ''true'' ? ''skip-drain is set, so there is no grace period.'' : ''Deletion
      waits until they close or the grace period ends.'''
    name: fate
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: openshell-operator-managed
spec:
  policyName: openshell-operator-managed
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: openshell-sessions
spec:
  policyName: openshell-sessions
  validationActions:
  - Warn
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: openshell-operator-managed-evictions
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: openshell-operator-managed-evictions
      namespace: openshell-operator-system
      path: /evictions
  failurePolicy: Ignore
  name: evictions.openshell-operator.dev
  namespaceSelector:
    matchLabels:
      app.kubernetes.io/managed-by: openshell-operator
      app.kubernetes.io/name: openshell
  rules:
  - apiGroups:
    - ""
    apiVersions:
    - v1
    operations:
    - CREATE
    resources:
    - pods/eviction
  sideEffects: NoneOnDryRun
  timeoutSeconds: 5
