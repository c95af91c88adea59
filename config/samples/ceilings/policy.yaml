# Limits what a Sandbox may ask for, in each namespace with the label openshell-operator.dev/ceilings=true.
# What a Sandbox leaves out comes from its Gateway, so set sandboxDefaults.resources.limits there.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: openshell-ceilings
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [openshell-operator.dev]
        apiVersions: [v1alpha1]
        resources: [sandboxes]
        operations: [CREATE, UPDATE]
  variables:
    # Edit these two. End each registry with a slash.
    - name: registries
      expression: "['registry.example.com/', 'mirror.example.com/agents/']"
    - name: most
      expression: "{'cpu': '4', 'memory': '16Gi', 'nvidia.com/gpu': '1'}"
    - name: amounts
      expression: "[object.spec.?resources.?requests.orValue({}), object.spec.?resources.?limits.orValue({})]"
  # Only a change is judged, so that a Sandbox from before the policy can still be stopped and deleted.
  validations:
    - expression: >-
        !has(object.spec.image) || oldObject != null && object.spec.?image == oldObject.spec.?image ||
        variables.registries.exists(registry, object.spec.image.startsWith(registry))
      messageExpression: "'spec.image must start with one of: ' + variables.registries.join(', ')"
    - expression: >-
        oldObject != null && object.spec.?resources == oldObject.spec.?resources ||
        variables.amounts.all(amounts, variables.most.all(name,
          !(name in amounts) || !quantity(string(amounts[name])).isGreaterThan(quantity(variables.most[name]))))
      messageExpression: >-
        'spec.resources may ask for at most: ' + ['cpu', 'memory', 'nvidia.com/gpu'].map(name, name + ' ' + variables.most[name]).join(', ')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: openshell-ceilings
spec:
  policyName: openshell-ceilings
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchLabels: {openshell-operator.dev/ceilings: "true"}
