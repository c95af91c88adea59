version: v2
inputs:
  - directory: internal/openshell/wire
plugins:
  - local: protoc-gen-go
    out: internal/openshell/wire
    opt: paths=source_relative
  - local: protoc-gen-go-grpc
    out: internal/openshell/wire
    opt: paths=source_relative
