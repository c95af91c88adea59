package policy

import (
	"testing"

	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/policy"
)

func TestPolicy(t *testing.T) {
	RegisterFailHandler(ginkgo.Fail)
	ginkgo.RunSpecs(t, "Sandbox policy")
}

// Status stores these. Another recipe would wipe the rules that people approved under driftPolicy Report.
var _ = ginkgo.It("keeps the digests of a policy as they were released", func() {
	text := []byte("version: 1\nnetwork_policies:\n  api: {endpoints: [{host: api.example.com, port: 443, protocol: rest, access: read-only}], binaries: [{path: /usr/bin/curl}]}\n")
	parsed, _, err := policy.Parse(text)
	Expect(err).NotTo(HaveOccurred())
	file, err := newFile(parsed, text)
	Expect(err).NotTo(HaveOccurred())
	Expect(file.digest + " " + file.textDigest).To(Equal("93c7082583019fe9 3c13772831751153"))
})
