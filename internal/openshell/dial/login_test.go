package dial_test

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/oauth2"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dial"
	"github.com/openshell-operator/openshell-operator/test/simulator"
)

type tokenFunc func() (*oauth2.Token, error)

func (f tokenFunc) Token() (*oauth2.Token, error) { return f() }

var _ = Describe("A token", func() {
	It("is asked for on each call, so that it can change under an open connection", func() {
		gateway, token := start(simulator.Options{Token: "first"}), "first"
		source := tokenFunc(func() (*oauth2.Token, error) { return &oauth2.Token{AccessToken: token}, nil })
		client := must(connect(dial.Config{Endpoint: gateway.Endpoint(), Token: source}))
		gateway.SetToken("second")
		Expect(errorOf(client.GetSandbox(ctx, "dev"))).To(MatchError(openshell.ErrUnauthenticated))
		token = "second"
		Expect(errorOf(client.GetSandbox(ctx, "dev"))).To(MatchError(openshell.ErrNotFound))
	})

	DescribeTable("that the issuer withholds is reported without the issuer's words", func(status int, code string, kind error) {
		source := tokenFunc(func() (*oauth2.Token, error) {
			return nil, &oauth2.RetrieveError{Response: &http.Response{StatusCode: status}, ErrorCode: code, ErrorDescription: "hidden"}
		})
		Expect(errorOf(connect(dial.Config{Endpoint: start(simulator.Options{}).Endpoint(), Token: source}))).
			To(And(MatchError(kind), MatchError(HaveSuffix("the token issuer answered "+code))))
	},
		Entry("as a refused login", http.StatusUnauthorized, "invalid_client", openshell.ErrUnauthenticated),
		Entry("as an outage", http.StatusServiceUnavailable, "temporarily_unavailable", openshell.ErrUnreachable),
	)
})
