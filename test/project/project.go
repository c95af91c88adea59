// Package project finds this source tree's files and pinned tools, from any working directory.
package project

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Path turns a path relative to the top of the tree into an absolute one.
func Path(relative string) string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(thisFile), "..", "..", relative)
}

// InstallTools installs those of the named tools that are missing, and returns the directory that holds them.
func InstallTools(names ...string) (string, error) {
	cmd := exec.Command(Path("hack/tools.sh"), names...)
	cmd.Stderr = os.Stderr
	bin, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("installing %s: %w", strings.Join(names, ", "), err)
	}
	return strings.TrimSpace(string(bin)), nil
}
