// Command kubectl-openshell is the kubectl plugin of openshell-operator.
package main

import (
	"os"

	_ "k8s.io/client-go/plugin/pkg/client/auth" // the login methods that kubectl has

	"github.com/openshell-operator/openshell-operator/internal/plugin/command"
	"github.com/openshell-operator/openshell-operator/internal/plugin/console"
)

func main() {
	os.Exit(command.Run(os.Args, console.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
