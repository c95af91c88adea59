package policy

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// What a sandbox adds to its own policy when it starts, if it has a network rule or a GPU.
var (
	baselineReadOnly  = []string{"/usr", "/lib", "/etc", "/app", "/var/log", "/proc", "/dev/urandom"}
	baselineReadWrite = []string{"/tmp", "/dev/null"}
	gpuReadOnly       = []string{"/run/nvidia-persistenced", "/usr/lib/wsl"}
	gpuDevice         = regexp.MustCompile(`\A/dev/(dxg|nvidia(\d+|ctl|-uvm|-uvm-tools|-modeset))\z`)
)

// selfAdded returns the paths of actual that a sandbox which was sent the other section may have added itself.
func selfAdded(sent openshell.Filesystem, actual *openshell.Filesystem) (added openshell.Filesystem) {
	if actual == nil {
		return added
	}
	gpu := slices.ContainsFunc(actual.ReadWrite, gpuDevice.MatchString)
	for _, path := range without(actual.ReadOnly, sent.ReadOnly) {
		if slices.Contains(baselineReadOnly, path) || gpu && slices.Contains(gpuReadOnly, path) {
			added.ReadOnly = append(added.ReadOnly, path)
		}
	}
	for _, path := range without(actual.ReadWrite, sent.ReadWrite) {
		// The only read-only path that a sandbox makes writable is /proc, for a GPU.
		baseline := slices.Contains(baselineReadWrite, path) && !slices.Contains(sent.ReadOnly, path)
		if baseline || gpu && (path == "/proc" || gpuDevice.MatchString(path)) {
			added.ReadWrite = append(added.ReadWrite, path)
		}
	}
	return added
}

// sameFilesystem ignores order, and the paths that a sandbox adds for itself.
func sameFilesystem(sent, actual *openshell.Filesystem) bool {
	if actual == nil {
		return sent == nil
	}
	sent = cmp.Or(sent, &openshell.Filesystem{IncludeWorkdir: true})
	added := selfAdded(*sent, actual)
	differences := slices.Concat(
		without(sent.ReadOnly, actual.ReadOnly, actual.ReadWrite),
		without(sent.ReadWrite, actual.ReadWrite),
		without(actual.ReadOnly, sent.ReadOnly, sent.ReadWrite, added.ReadOnly),
		without(actual.ReadWrite, sent.ReadWrite, added.ReadWrite),
	)
	return len(differences) == 0 && sent.IncludeWorkdir == actual.IncludeWorkdir
}

func without(paths []string, others ...[]string) []string {
	unwanted := slices.Concat(others...)
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return slices.Contains(unwanted, path) })
}

func union(paths, more []string) []string { return slices.Concat(paths, without(more, paths)) }

// CheckStartable refuses a policy that a gateway would accept, though its sandbox would end at its next start.
func CheckStartable(policy *openshell.Policy, dialect openshell.Dialect) error {
	isPtmx := func(name string) bool { return path.Clean(name) == "/dev/ptmx" }
	if dialect == openshell.Dialect00 && policy.Filesystem != nil && slices.ContainsFunc(policy.Filesystem.ReadWrite, isPtmx) {
		return errors.New("filesystem_policy.read_write lists /dev/ptmx, a symbolic link that ends a sandbox of OpenShell 0.0.x; list /dev/pts instead")
	}
	return nil
}
