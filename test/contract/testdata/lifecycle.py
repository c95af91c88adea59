"""Takes one sandbox through its life with OpenShell's own client, and prints what it saw as JSON."""

import json
import sys
from pathlib import Path

import grpc
from openshell import SandboxClient, TlsConfig
from openshell._proto import openshell_pb2 as pb

release, address, certs = sys.argv[1], sys.argv[2], Path(sys.argv[3])
legacy = release.startswith("0.0.")
client = SandboxClient(address, tls=TlsConfig(certs / "ca.crt", certs / "tls.crt", certs / "tls.key"))
scope = {"workspace": "default"}


def phase(sandbox):
    return pb.SandboxPhase.Name(sandbox.status.phase)


def refusal(call):
    try:
        call()
    except grpc.RpcError as error:
        return error.code().name
    return "OK"


def create():
    spec = pb.SandboxSpec(environment={"GREETING": "hello"})
    return client.create(name="dev", labels={"team": "agents"}, spec=spec, **scope)


def run(command, **options):
    if legacy:
        return client.exec(created.id, command, **options)
    return client.exec("dev", command, **scope, **options)


seen = {"version": client.health().version}
created = create()
seen["ready"] = phase(client.wait_ready("dev", **scope))
seen["duplicate"] = refusal(create)

listed = (client.list if legacy else client.list_all)(label_selector="team=agents", **scope)
seen["listed"] = [[sandbox.name, sandbox.id == created.id, dict(sandbox.labels)] for sandbox in listed]

result = run(["sh", "-c", 'echo "$GREETING $WHO"; cat >&2; exit 3'], env={"WHO": "world"}, stdin=b"input")
seen["exec"] = [result.stdout, result.stderr, result.exit_code]

client.stop("dev", **scope)
seen["stopped"] = phase(client.wait_stopped("dev", **scope))
seen["exec while stopped"] = refusal(lambda: run(["true"]))
client.start("dev", **scope)
seen["started"] = phase(client.wait_ready("dev", **scope))

client.delete("dev", **scope)
client.wait_deleted("dev", **scope)
seen["deleted"] = refusal(lambda: client.get("dev", **scope))
json.dump(seen, sys.stdout)
