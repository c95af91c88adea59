package openshell_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

var _ = Describe("A version", func() {
	DescribeTable("gives the dialect and the features", func(text string, dialect openshell.Dialect, hasCommand bool) {
		version, err := openshell.ParseVersion(text)
		Expect(err).NotTo(HaveOccurred())
		Expect(version.Dialect()).To(Equal(dialect))
		Expect(version.Has(openshell.FeatureCommand)).To(Equal(hasCommand))
	},
		Entry(nil, "0.0.99", openshell.Dialect00, false),
		Entry(nil, "0.0.111-dev.2+g1234567", openshell.Dialect00, false),
		Entry(nil, "0.0.112-dev.7+g2f7fb6559", openshell.Dialect00, true),
		Entry(nil, "0.0.116", openshell.Dialect00, true),
		Entry(nil, "0.1.0", openshell.Dialect01, true),
		Entry(nil, "0.1.10", openshell.Dialect01, true),
	)

	It("is unsupported outside both generations", func() {
		for _, text := range []string{"", "latest", "0.0.0", "0.0.98", "0.0.117", "0.2.0", "1.1.0"} {
			Expect(openshell.ParseVersion(text)).Error().To(MatchError(openshell.ErrUnsupportedVersion), text)
		}
	})
})
