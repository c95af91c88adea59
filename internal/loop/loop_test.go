package loop_test

import (
	"strings"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	"github.com/openshell-operator/openshell-operator/internal/loop"
)

var _ = Describe("A bulkhead", func() {
	key := func(name string) types.NamespacedName { return types.NamespacedName{Name: name} }
	var woken []string
	var bulkhead *loop.Bulkhead
	BeforeEach(func() {
		woken = nil
		bulkhead = loop.NewBulkhead(2, func(object types.NamespacedName) { woken = append(woken, object.Name) })
		for name, enters := range []bool{true, true, false, false, false} {
			Expect(bulkhead.Enter(key("slow"), key(string(rune('a'+name))))).To(Equal(enters))
		}
	})

	It("leaves room for other gateways", func() {
		Expect(bulkhead.Enter(key("quick"), key("z"))).To(BeTrue())
	})

	It("hands each place to the next in line, who may also pass it on unused", func() {
		bulkhead.Leave(key("e"))
		Expect(woken).To(BeEmpty())
		bulkhead.Leave(key("a"))
		Expect(bulkhead.Enter(key("slow"), key("newcomer"))).To(BeFalse())
		Expect(bulkhead.Enter(key("slow"), key("d"))).To(BeFalse())
		Expect(bulkhead.Enter(key("slow"), key("c"))).To(BeTrue())
		for _, name := range []string{"b", "d", "e"} {
			bulkhead.Leave(key(name))
		}
		Expect(woken).To(Equal([]string{"c", "d", "e", "newcomer"}))
	})
})

var _ = It("keeps a gateway's text from steering a terminal or overflowing an Event", func() {
	Expect(loop.Printable("é\x1b[2J\r\n\u202e\u009b.")).To(Equal("é [2J    ."))
	long := loop.Printable(strings.Repeat("é", 5000))
	Expect(len(long)).To(BeNumerically("<=", 1024))
	Expect(utf8.ValidString(long)).To(BeTrue())
})
