{{- if .Values.crds.install }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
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
              config:
                additionalProperties:
                  description: ConfigValue is a setting of a Provider.
                  maxLength: 8192
                  minLength: 1
                  type: string
                description: config holds settings that are no secret, such as OPENAI_BASE_URL.
                  Keys belong in the Secret.
                maxProperties: 64
                type: object
                x-kubernetes-validations:
                - message: a name such as API_KEY or TOKEN is a credential, and anyone
                    who reads this Provider could read it; put it in the Secret of
                    credentialsSecretRef
                  rule: self.all(name, !name.matches('(?i)(^|_)(API_?KEY|ACCESS_KEY|TOKEN|SECRET|PASSWORD)$'))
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
                - message: gatewayRef is immutable; delete this Provider and create
                    it on the other Gateway. Its keys stay in the Secret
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
                description: |-
                  type is the id of a profile, which says what keys there are and where they may be sent. 0.0.x also
                  knows some without a profile, such as openai and anthropic, for inference.local. Immutable.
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
              configKeys:
                description: configKeys are the names in spec.config. One that leaves
                  the spec is removed, and any other is left alone.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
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
                description: updatedSandboxes is how many of them have the present
                  keys in every process. Each says more in its status.providers.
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
{{- end }}
