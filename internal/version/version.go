// Package version says which release a program is.
package version

import (
	"flag"
	"fmt"
	"os"
	"runtime/debug"
)

// release is set when a release is linked.
var release string

// String returns the release, or else what Go has recorded of the checkout.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}

// AddFlag adds --version to the command line.
func AddFlag(program string) {
	flag.BoolFunc("version", "Print the version and exit.", func(string) error {
		fmt.Println(program, "version", String())
		os.Exit(0)
		return nil
	})
}
