package ownership_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/ownership"
)

var _ = DescribeTable("The proof of ownership", func(edit func(*ownership.Claim, *ownership.Remote), refusal string) {
	claim := ownership.Claim{Cluster: "here", Resource: sandboxAt("default", "main", "dev")}
	remote := ownership.Remote{ID: "one", Labels: claim.Labels(), Annotations: claim.Annotations()}
	claim.RecordedID = "one"
	edit(&claim, &remote)
	if refusal == "" {
		Expect(claim.Prove(remote)).To(Succeed())
	} else {
		Expect(claim.Prove(remote)).To(MatchError(ContainSubstring(refusal)))
	}
},
	Entry("holds by labels alone, as after a restore", func(c *ownership.Claim, _ *ownership.Remote) { c.RecordedID = "" }, ""),
	Entry("holds for a replacement whose id was never saved", func(c *ownership.Claim, r *ownership.Remote) { r.ID, r.Annotations = "two", c.Annotations() }, ""),
	Entry("holds for an adoption", func(c *ownership.Claim, r *ownership.Remote) { c.AdoptID, r.Labels = "one", nil }, ""),
	Entry("fails on the recorded id alone", func(_ *ownership.Claim, r *ownership.Remote) { r.Labels = nil }, "did not create it"),
	Entry("fails for copied labels", func(_ *ownership.Claim, r *ownership.Remote) { r.ID = "two" }, "the id on record is one"),
	Entry("fails for another resource", func(c *ownership.Claim, _ *ownership.Remote) { c.Resource = sandboxAt("team", "main", "dev") }, `"default/dev"`),
	Entry("fails for another cluster, even with its id", func(c *ownership.Claim, _ *ownership.Remote) { c.Cluster, c.AdoptID = "there", "one" }, "another cluster"),
)
