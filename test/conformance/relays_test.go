package conformance_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

const (
	echoPort = 18080
	// closedPort is one that nothing in a sandbox listens on.
	closedPort = 18081
)

var _ = onEachGateway("Relays", func(g *gateway) {
	var (
		sandbox *openshell.Sandbox
		watch   *recording
	)
	BeforeAll(func() {
		sandbox = g.ready(g.request())
		watch = g.record(sandbox)
		g.serveEcho(sandbox)
	})

	It("follow a line for the supervisor's connection", func() {
		Eventually(watch.relays).WithArguments(openshell.SupervisorConnected).Should(HaveLen(1))
	})

	It("log an open, a close and the gateway's answer for the exec that started the server", func() {
		Eventually(watch.relays).WithArguments(openshell.SessionEnded).Should(HaveLen(1))
		Expect(watch.relays(openshell.SessionOpened)).To(HaveLen(1))
		Expect(watch.relays(openshell.RelayAnswered)).To(HaveLen(1))
		Expect(watch.sessions()).To(BeEmpty())
	})

	It("show each shell until it exits or its client goes", func() {
		first, second := g.openTerminal(sandbox), g.openTerminal(sandbox)
		Eventually(watch.sessions).Should(HaveLen(2))
		Eventually(g.record(sandbox).sessions).Should(Equal(watch.sessions()), "a later watch replays them")
		first.enter("exit")
		Eventually(watch.sessions).Should(HaveLen(1))
		second.hangUp()
		Eventually(watch.sessions).Should(BeEmpty())
	})

	It("can be counted from the supervisor's sockets", func() {
		g.onlyOn00()
		g.openTerminal(sandbox)
		Eventually(g.sh).WithArguments(sandbox, "grep -cE ' 03 .* (/run/openshell/ssh.sock|@openshell-sidecar-ssh)$' /proc/1/net/unix").Should(Equal("2\n"))
	})

	It("are in the stored log as they were on the watch", func() {
		seen := watch.lines()
		Expect(g.SandboxLog(ctx, sandbox.Ref)).To(ContainElements(seen))
	})

	It("carry a TCP connection, which is not a session", func() {
		tunnel := g.forward(sandbox, echoPort)
		Eventually(watch.relays).WithArguments(openshell.ConnectionOpened).Should(ConsistOf(HaveField("Port", uint16(echoPort))))
		Eventually(watch.sessions).Should(BeEmpty())
		expectEcho(tunnel)
		Expect(tunnel.CloseWrite()).To(Succeed())
		Expect(io.ReadAll(tunnel)).To(BeEmpty())
		Expect(tunnel.Close()).To(Succeed())
		Eventually(watch.relays).WithArguments(openshell.ConnectionEnded).Should(ConsistOf(HaveField("Port", uint16(echoPort))))
	})

	It("carry more connections at once than one token admits", func() {
		for range 5 {
			expectEcho(g.forward(sandbox, echoPort))
		}
	})

	It("report a closed port at the first read", func() {
		if g.simulator != nil {
			Expect(g.simulator.MapPort(sandbox.Name, closedPort, "127.0.0.1:0")).To(Succeed())
		}
		Expect(errorOf(io.ReadAll(g.forward(sandbox, closedPort)))).To(MatchError(ContainSubstring("refused")))
	})

	It("end with as many answers as opens, and as many closes", func() {
		count := func(kinds ...openshell.RelayKind) (n int) {
			for _, kind := range kinds {
				n += len(watch.relays(kind))
			}
			return n
		}
		Eventually(func(g Gomega) {
			opens := count(openshell.SessionOpened, openshell.ConnectionOpened)
			g.Expect(count(openshell.RelayAnswered)).To(Equal(opens))
			g.Expect(count(openshell.SessionEnded, openshell.ConnectionEnded)).To(Equal(opens))
		}).Should(Succeed())
	})
})

// forward has a deadline, so that a read which never ends fails its spec.
func (g *gateway) forward(sandbox *openshell.Sandbox, port uint16) openshell.Tunnel {
	GinkgoHelper()
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	DeferCleanup(cancel)
	tunnel := must(g.Forward(ctx, sandbox.Ref, port))
	DeferCleanup(tunnel.Close)
	return tunnel
}

func expectEcho(tunnel openshell.Tunnel) {
	GinkgoHelper()
	text := strings.Repeat("ping ", 4000) + "\n"
	must(io.WriteString(tunnel, text))
	reply := make([]byte, len(text))
	must(io.ReadFull(tunnel, reply))
	Expect(string(reply)).To(Equal(text))
}

// perlEcho returns once it listens.
const perlEcho = `$s = IO::Socket::INET->new(LocalAddr => "127.0.0.1:%d", Listen => 9) or die $!; fork and exit; POSIX::setsid();
	close STDIN; close STDOUT; close STDERR; while ($c = $s->accept) { if (!fork) { print $c $_ while <$c>; exit } close $c }`

// serveEcho stands in for a simulated sandbox's server, which would take a fixed port of this machine.
func (g *gateway) serveEcho(sandbox *openshell.Sandbox) {
	GinkgoHelper()
	if g.simulator == nil {
		g.sh(sandbox, "perl -MIO::Socket::INET -MPOSIX -e '"+fmt.Sprintf(perlEcho, echoPort)+"'")
		return
	}
	g.sh(sandbox, "true")
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	DeferCleanup(listener.Close)
	Expect(g.simulator.MapPort(sandbox.Name, echoPort, listener.Addr().String())).To(Succeed())
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				_, _ = io.Copy(conn, conn)
			}()
		}
	}()
}
