# Any server with OpenAI's API will do. Give this one its model with:
#   kubectl exec deploy/ollama -- ollama pull llama3.2:1b
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ollama
spec:
  selector:
    matchLabels: {app: ollama}
  template:
    metadata:
      labels: {app: ollama}
    spec:
      containers:
        - name: ollama
          image: ollama/ollama
          ports: [{containerPort: 11434}]
---
apiVersion: v1
kind: Service
metadata:
  name: ollama
spec:
  selector: {app: ollama}
  ports: [{port: 11434}]
