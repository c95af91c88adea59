processor:
  ignoreTypes: ["(Gateway|Sandbox|Provider)List$"]
  ignoreFields: ["TypeMeta$"]
render:
  kubernetesVersion: "1.34"
