package connection_test

import (
	"encoding/asn1"
	"encoding/pem"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/connection"
	"github.com/openshell-operator/openshell-operator/test/testcerts"
)

func TestConnection(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Connection")
}

// version1 strips a certificate's version and extensions, as `openssl x509 -req` used to leave them out.
func version1(certificate []byte) []byte {
	GinkgoHelper()
	block, _ := pem.Decode(certificate)
	var parts, fields []asn1.RawValue
	Expect(asn1.Unmarshal(block.Bytes, &parts)).To(BeEmpty())
	Expect(asn1.Unmarshal(parts[0].FullBytes, &fields)).To(BeEmpty())
	var err error
	parts[0].FullBytes, err = asn1.Marshal(fields[1 : len(fields)-1])
	Expect(err).NotTo(HaveOccurred())
	block.Bytes, err = asn1.Marshal(parts)
	Expect(err).NotTo(HaveOccurred())
	return pem.EncodeToMemory(block)
}

var _ = Describe("A client certificate", func() {
	var target connection.Target
	BeforeEach(func() {
		pair := testcerts.NewCA().Client()
		target = connection.Target{Endpoint: "https://gateway.example.com", Credentials: map[string][]byte{"tls.crt": pair.Cert, "tls.key": pair.Key}}
	})

	It("that is not valid yet is not called expired", func() {
		_, err := target.Config(time.Now().AddDate(-2, 0, 0))
		Expect(err).To(MatchError(And(ContainSubstring("not valid until"), Not(ContainSubstring("expired")))))
	})

	It("of X.509 version 1 is named as the cause", func() {
		target.Credentials["tls.crt"] = version1(target.Credentials["tls.crt"])
		_, err := target.Config(time.Now())
		Expect(err).To(MatchError(ContainSubstring("X.509 version 1")))
	})

	It("beside an empty ca.crt trusts the system's roots", func() {
		target.Credentials["ca.crt"] = []byte("\n")
		Expect(target.Config(time.Now())).To(HaveField("TLS.RootCAs", BeNil()))
	})
})
