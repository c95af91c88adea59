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
                description: deletionPolicy Retain keeps the real sandboxes running
                  when this Gateway and its Sandboxes are deleted.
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
                    description: maxTimeout caps every Sandbox's timeout while the
                      gateway itself has to go or restart.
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
                required:
                - endpoint
                type: object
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
            required:
            - external
            type: object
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
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes. It is -1 until the operator has looked.
                format: int64
                type: integer
              rollout:
                description: rollout is present while a restart of the gateway waits
                  for sessions.
                properties:
                  revision:
                    description: revision identifies the change that waits.
                    type: string
                required:
                - revision
                type: object
              sandboxes:
                description: sandboxes is the number of Sandboxes that refer to this
                  Gateway.
                format: int32
                type: integer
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
