"""Writes the installed openshell package's descriptors to stdout, as a FileDescriptorSet."""

import sys
from importlib.metadata import version

from google.protobuf.descriptor_pb2 import FileDescriptorSet
from openshell._proto import openshell_pb2

if version("openshell") != sys.argv[1]:
    sys.exit(f"this Python has openshell {version('openshell')}, not {sys.argv[1]}")

files = FileDescriptorSet()


def add(file):
    if all(added.name != file.name for added in files.file):
        for dependency in file.dependencies:
            add(dependency)
        file.CopyToProto(files.file.add())


add(openshell_pb2.DESCRIPTOR)
sys.stdout.buffer.write(files.SerializeToString())
