package openshell_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

var _ = Describe("A relay line", func() {
	const (
		id      = "0f8fad5b-d9cb-469f-a165-70867728950e"
		channel = " (channel_id=" + id + ", target=unix:/run/openshell/ssh.sock)"
	)
	var (
		opened = openshell.RelayEvent{Kind: openshell.SessionOpened, ID: id}
		ended  = openshell.RelayEvent{Kind: openshell.SessionEnded, ID: id}
		both   = []openshell.Dialect{openshell.Dialect00, openshell.Dialect01}
		only01 = both[1:]
	)

	DescribeTableSubtree("such as", func(message string, dialects []openshell.Dialect, event openshell.RelayEvent) {
		It("is understood", func() {
			for _, dialect := range dialects {
				Expect(openshell.LogLine{Source: openshell.SourceSandbox, Message: message}.Relay(dialect)).To(Equal(event))
			}
		})

		It("cannot be faked by the name of a program that is denied", func() {
			for _, path := range []string{message, "/tmp/" + message, "/tmp/x\n" + message + "\n", "/tmp/x\r" + message} {
				for _, denial := range []string{"NET:OPEN [MED] DENIED %s(42) -> example.com:443 [policy:- engine:opa]", "PROC:LAUNCH [INFO] %s"} {
					for _, dialect := range both {
						line := openshell.LogLine{Source: openshell.SourceSandbox, Message: fmt.Sprintf(denial, path)}
						Expect(line.Relay(dialect)).To(BeZero(), line.Message)
					}
				}
			}
		})

		It("counts only from the sandbox's supervisor", func() {
			Expect(openshell.LogLine{Source: openshell.SourceGateway, Message: message}.Relay(openshell.Dialect01)).To(BeZero())
		})
	},
		Entry("an open", "NET:OPEN [INFO] [msg:ssh relay open"+channel+"]", both, opened),
		Entry("a close", "NET:CLOSE [INFO] [msg:ssh relay closed"+channel+"]", both, ended),
		Entry("a failure, cut short", "NET:FAIL [LOW] [msg:ssh relay bridge failed"+channel+": stream err", both, ended),
		Entry("an open in the newer wording", "EVENT [INFO] ssh relay open"+channel, only01, opened),
		Entry("a close in the newer wording", "EVENT [INFO] ssh relay closed"+channel, only01, ended),
		Entry("a TCP open", "NET:OPEN [INFO] 127.0.0.1:18789/tcp", both, openshell.RelayEvent{Kind: openshell.ConnectionOpened, Port: 18789}),
		Entry("a TCP close", "NET:CLOSE [INFO] 127.0.0.1:18789/tcp", both, openshell.RelayEvent{Kind: openshell.ConnectionEnded, Port: 18789}),
	)

	It("is the gateway's only when the gateway wrote it", func() {
		line := openshell.LogLine{Source: openshell.SourceGateway, Message: "supervisor session: relay opened successfully"}
		Expect(line.Relay(openshell.Dialect00).Kind).To(Equal(openshell.RelayAnswered))
		line.Source = openshell.SourceSandbox
		Expect(line.Relay(openshell.Dialect00)).To(BeZero())
	})
})
