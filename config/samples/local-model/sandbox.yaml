# Try it:
#   kubectl openshell exec chat -- curl -s https://inference.local/v1/chat/completions \
#     -H 'Content-Type: application/json' -d '{"messages": [{"role": "user", "content": "Hello"}]}'
apiVersion: openshell-operator.dev/v1alpha1
kind: Sandbox
metadata:
  name: chat
spec:
  gatewayRef: {name: local}
  drain:
    # A stop or a node drain waits until the agent has made no call for this long.
    quietPeriod: 30s
