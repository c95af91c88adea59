package openshell_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestOpenShell(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "OpenShell")
}
