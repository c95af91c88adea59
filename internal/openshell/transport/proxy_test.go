package transport

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestTransport(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Transport")
}

var _ = Describe("HTTPS_PROXY", func() {
	// useProxy starts one that wants a login, and then greets in the gateway's place.
	useProxy := func(login string) {
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodConnect || r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("me:right")) {
				w.WriteHeader(http.StatusProxyAuthRequired)
			} else if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
				defer conn.Close()
				fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\nthis is ", r.Host)
			}
		}))
		DeferCleanup(proxy.Close)
		GinkgoT().Setenv("HTTPS_PROXY", "http://"+login+"@"+proxy.Listener.Addr().String())
		GinkgoT().Setenv("NO_PROXY", "none.example")
	}

	It("carries a connection to a gateway outside the cluster", func(ctx context.Context) {
		useProxy("me:right")
		conn, err := DialTCP(ctx, "gateway.corp.example:443")
		Expect(err).NotTo(HaveOccurred())
		defer conn.Close()
		Expect(io.ReadAll(conn)).To(BeEquivalentTo("this is gateway.corp.example:443"))
	})

	It("is named when it refuses, without its password", func(ctx context.Context) {
		useProxy("me:wrong")
		Expect(DialTCP(ctx, "gateway.corp.example:443")).Error().To(MatchError(And(ContainSubstring("HTTPS_PROXY"), ContainSubstring("407"), Not(ContainSubstring("wrong")))))
	})

	It("is not for names in the cluster, whatever its domain", func(ctx context.Context) {
		for _, host := range []string{"openshell", "openshell.team.svc", "openshell.team.svc.corp.example."} {
			Expect(inCluster(ctx, host+":8080")).To(BeTrue(), host)
		}
	})
})
