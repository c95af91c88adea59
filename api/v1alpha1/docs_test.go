package v1alpha1_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestAPI(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "API")
}

var _ = It("has every reason on the troubleshooting page", func() {
	page, err := os.ReadFile("../../docs/troubleshooting.md")
	Expect(err).NotTo(HaveOccurred())
	files, err := filepath.Glob("*.go")
	Expect(err).NotTo(HaveOccurred())

	var reasons []string
	for _, file := range files {
		source, err := os.ReadFile(file)
		Expect(err).NotTo(HaveOccurred())
		for _, constant := range regexp.MustCompile(`\t(?:Reason|Event|Condition)\w+ += "(\w+)"`).FindAllSubmatch(source, -1) {
			reasons = append(reasons, string(constant[1]))
		}
	}
	Expect(reasons).To(ContainElement("Conflict"))
	Expect(reasons).To(HaveEach(Satisfy(func(reason string) bool { return regexp.MustCompile("`" + reason + "`").Match(page) })))
})
