# A gateway that runs elsewhere. If it wants a login, create the Secret and name it below:
#   kubectl create secret generic gateway-login --from-file=ca.crt --from-file=tls.crt --from-file=tls.key
apiVersion: openshell-operator.dev/v1alpha1
kind: Gateway
metadata:
  name: main
spec:
  external:
    endpoint: https://gateway.example.com:443
    # credentialsSecretRef:
    #   name: gateway-login
