package main_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	channel "k8s.io/apimachinery/pkg/util/remotecommand"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/client-go/transport/websocket"

	"github.com/openshell-operator/openshell-operator/internal/access/protocol"
	"github.com/openshell-operator/openshell-operator/test/testbed"
)

const v4, v5 = channel.StreamProtocolV4Name, channel.StreamProtocolV5Name

func execAddress(name string, options protocol.Options) (*rest.Config, string) {
	config := must(clientcmd.BuildConfigFromFlags("", kubeconfig))
	return config, strings.TrimSuffix(config.Host, "/") + protocol.Exec.Path(w.Namespace, name) + "?" + options.Query()
}

// overWebSocket runs a command as a client other than the plugin would.
func overWebSocket(version, name string, stdin io.Reader, command ...string) (string, error) {
	config, address := execAddress(name, protocol.Options{Command: command, Stdin: stdin != nil, Stdout: true})
	var out bytes.Buffer
	err := must(remotecommand.NewWebSocketExecutorForProtocols(config, http.MethodGet, address, version)).StreamWithContext(w.Ctx, remotecommand.StreamOptions{Stdin: stdin, Stdout: &out})
	return out.String(), err
}

// specifyStreams is what holds whichever way the plugin upgrades its connection.
func specifyStreams(upgrade string, server **testbed.AccessServer) {
	It("gives a terminal its size, and the next one", func() {
		t := onTerminal("exec", "-it", "dev", "--", "sh")
		t.enter("stty size")
		t.await("40 200")
		t.resize(120, 30)
		Eventually(func() string { t.enter("stty size"); return t.text() }).WithPolling(200 * time.Millisecond).Should(ContainSubstring("30 120"))
		t.enter("exit 7")
		t.expectExit(7)
		Expect((*server).Logs).To(gbytes.Say(`"upgrade": "%s".*"action": "start session`, upgrade))
	})

	It("waits for a gateway whose absence status does not show yet, and loses no input", func() {
		w.Operator.Stop()
		sim.Down()
		cmd := plugin("exec", "dev", "--", "cat")
		cmd.Stdin = strings.NewReader("all of it")
		session := launch(cmd)
		Eventually(session.Err).Should(gbytes.Say("waiting"))
		Expect(sim.Up()).To(Succeed())
		Eventually(session, time.Minute).Should(gexec.Exit(0))
		Expect(session.Out.Contents()).To(BeEquivalentTo("all of it"))
	})

	It("ends the session of a client that is killed", func() {
		session := start("exec", "dev", "--", "sh", "-c", "echo begun; sleep 600")
		Eventually(session.Out).Should(gbytes.Say("begun"))
		Eventually(session.Kill()).Should(gexec.Exit())
		Eventually((*server).Logs).Should(gbytes.Say(`"action": "end session`))
	})
}

// slowReader takes a while over each piece of output.
type slowReader struct{ bytes int }

func (s *slowReader) Write(data []byte) (int, error) {
	time.Sleep(2 * time.Millisecond)
	s.bytes += len(data)
	return len(data), nil
}

func specifyWebSocket() {
	It("gives client-go the end of the input and the exit code", func() {
		out, err := overWebSocket(v5, "dev", strings.NewReader("in"), "sh", "-c", "cat; exit 3")
		Expect(out).To(Equal("in"))
		Expect(err).To(HaveField("Code", 3))
	})

	It("gives a slow reader all of the output while its input still flows", func() {
		var out slowReader
		cmd := plugin("exec", "dev", "--", "head", "-c", "8388608")
		cmd.Stdin, cmd.Stdout, cmd.Stderr = rand.NewChaCha8([32]byte{}), &out, GinkgoWriter
		Expect(cmd.Run()).To(Succeed())
		Expect(out.bytes).To(Equal(8 << 20))
	})

	It("runs nothing for a handshake that its client never confirms", func() {
		sim.ResetCalls()
		config, address := execAddress("dev", protocol.Options{Command: []string{"true"}, Stdout: true, Confirm: true})
		transport, holder, err := websocket.RoundTripperFor(config)
		Expect(err).NotTo(HaveOccurred())
		conn := must(websocket.Negotiate(transport, holder, must(http.NewRequest(http.MethodGet, address, nil)), v5))
		Eventually(leases).Should(HaveLen(1))
		Expect(conn.Close()).To(Succeed())
		Eventually(leases).Should(BeEmpty())
		Expect(sim.Mutations()).To(BeEmpty())
	})
}
