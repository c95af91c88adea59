package loop_test

import (
	"fmt"
	"strings"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/trail"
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

	It("gives gateways that hang a small share, and one that answers its whole limit", func() {
		bulkhead, woken = loop.NewBulkhead(16, func(object types.NamespacedName) { woken = append(woken, object.Name) }), nil
		enter := func(gateway string) (entered []string) {
			for i := range 100 {
				if name := fmt.Sprint(gateway, "/", i); bulkhead.Enter(key(gateway), key(name)) {
					entered = append(entered, name)
				}
			}
			return entered
		}
		held := 0
		for i := range 20 {
			held += len(enter(fmt.Sprint("hung-", i)))
		}
		Expect(held).To(BeNumerically("<=", loop.Workers/2))
		woken = enter("healthy")
		for i := range 30 {
			bulkhead.Leave(key(woken[i]))
		}
		Expect(woken[30:]).To(HaveLen(16))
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
	Expect(trail.Printable("é\x1b[2J\r\n\u202e\u009b.")).To(Equal("é [2J    ."))
	long := trail.Printable(strings.Repeat("é", 5000))
	Expect(len(long)).To(BeNumerically("<=", 1024))
	Expect(utf8.ValidString(long)).To(BeTrue())
})

var _ = Describe("Memories", func() {
	It("lasts as long as its resource, and not as long as the name", func() {
		var forgotten []string
		memories := loop.Memories[string]{OnForget: func(memory *string) { forgotten = append(forgotten, *memory) }}
		of := func(uid types.UID) *string {
			return memories.Of(&metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: "dev", UID: uid}})
		}
		*of("1") = "first"
		Expect(*of("1")).To(Equal("first"))
		Expect(*of("2")).To(BeEmpty())
		*of("2") = "second"
		memories.Forget(types.NamespacedName{Name: "dev"})
		Expect(*of("2")).To(BeEmpty())
		Expect(forgotten).To(Equal([]string{"first", "second"}))
	})
})
