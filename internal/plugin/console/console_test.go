package console_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/openshell-operator/openshell-operator/internal/plugin/console"
)

func TestConsole(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Console")
}

var _ = Describe("Clean", func() {
	It("keeps ordinary text", func() {
		Expect(console.Clean(`naïve 沙箱 🙂 "%s" \x1b`)).To(Equal(`naïve 沙箱 🙂 "%s" \x1b`))
	})

	It("leaves no control character and no broken UTF-8, whatever it is given", func() {
		random := rand.NewChaCha8([32]byte{6})
		for range 2000 {
			noise := make([]byte, 64)
			_, _ = random.Read(noise)
			clean := console.Clean(string(noise) + "\u009b\u202e\u2028")
			Expect(utf8.ValidString(clean)).To(BeTrue())
			Expect(strings.ContainsFunc(clean, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl) })).To(BeFalse(), "%q", clean)
		}
	})
})

var _ = Describe("Screen", func() {
	const line = "\x1b[0;1m[openshell] hello\x1b[0m\r\n"
	var screen *console.Screen
	var out *gbytes.Buffer
	BeforeEach(func() {
		out = gbytes.NewBuffer()
		screen = console.NewScreen(out)
	})
	write := func(text string) { Expect(screen.Write([]byte(text))).To(Equal(len(text))) }
	shown := func() string { return string(out.Contents()) }

	It("passes any output through unchanged", func() {
		noise := make([]byte, 1<<16)
		_, _ = rand.NewChaCha8([32]byte{6}).Read(noise)
		write(string(noise))
		Expect(out.Contents()).To(Equal(noise))
	})

	DescribeTable("never splits", func(whole string) {
		for cut := 1; cut < len(whole); cut++ {
			Expect(out.Clear()).To(Succeed())
			write("$ " + whole[:cut])
			screen.Say("hello")
			write(whole[cut:] + "rest")
			Expect(shown()).To(Equal("$ " + whole + "\r\n" + line + "rest"))
		}
	},
		Entry("a colour", "\x1b[38;5;196m"),
		Entry("a title", "\x1b]0;title\a"),
		Entry("a device string", "\x1bP+q544e\x1b\\"),
		Entry("a character set", "\x1b(B"),
		Entry("a character", "🙂"),
	)

	It("shows a notice even if a sequence never ends", func() {
		write("\x1b]0;endless")
		screen.Say("hello")
		Eventually(shown, "1m").Should(HaveSuffix("\x18" + line))
	})

	It("draws over a full-screen program without scrolling or moving its cursor", func() {
		write("\x1b[?1;1049h")
		screen.Alert("hello")
		Expect(shown()).To(MatchRegexp(`1049h\x1b7\x1b\[H[^\n]*hello[^\n]*\x1b8\a\z`))
	})

	It("leaves the alternate screen only if it is on, as that moves the cursor", func() {
		write("\x1b[?1049h\x1b[?1049l")
		screen.Reset()
		Expect(strings.Count(shown(), "\x1b[?1049l")).To(Equal(1))
		write("\x1b[?1049h")
		screen.Reset()
		Expect(strings.Count(shown(), "\x1b[?1049l")).To(Equal(2))
	})
})
