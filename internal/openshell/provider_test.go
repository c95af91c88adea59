package openshell_test

import (
	"encoding/json"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

var _ = Describe("Credentials", func() {
	It("show their names and never their values", func() {
		request := openshell.NewProvider{Credentials: openshell.Credentials{"API_KEY": "hidden"}}
		encoded, err := json.Marshal(request)
		Expect(err).NotTo(HaveOccurred())
		Expect([]string{string(encoded), fmt.Sprint(request), fmt.Sprintf("%+v", &request), fmt.Sprintf("%#v", request)}).
			To(HaveEach(And(ContainSubstring("API_KEY"), Not(ContainSubstring("hidden")))))
	})

	It("lose the line end that they were saved with, and nothing else", func() {
		Expect(openshell.Credentials{"A": "a\n", "B": "b\r\n", "C": " c\nd"}.Clean()).To(Equal(openshell.Credentials{"A": "a", "B": "b", "C": " c\nd"}))
	})

	It("are refused by name when empty or not text", func() {
		Expect(openshell.Credentials{"A": "\n"}.Clean()).Error().To(MatchError(ContainSubstring(`key "A" is empty`)))
		Expect(openshell.Credentials{"A": "\xff\xfe"}.Clean()).Error().To(MatchError(ContainSubstring(`key "A" is not text`)))
	})
})
