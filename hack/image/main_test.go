package main

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"io"
	"log"
	"net/http/httptest"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestImage(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Image")
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

var _ = Describe("An image", func() {
	hello, here := recipe{pkg: "./testdata/hello", entrypoint: "/hello"}, []string{runtime.GOARCH}

	It("holds one static program, and runs as a numbered user other than root", func() {
		path := filepath.Join(GinkgoT().TempDir(), "dist", "image.tar")
		Expect(run(hello, "localhost/hello:1", here, path)).To(Succeed())
		image := must(tarball.ImageFromPath(path, nil))
		Expect(must(image.ConfigFile()).Config).To(And(HaveField("User", "65532:65532"), HaveField("Entrypoint", []string{"/hello"})))

		files := tar.NewReader(mutate.Extract(image))
		Expect(files.Next()).To(HaveField("Name", "hello"))
		Expect(must(elf.NewFile(bytes.NewReader(must(io.ReadAll(files))))).ImportedLibraries()).To(BeEmpty())
		Expect(files.Next()).Error().To(MatchError(io.EOF))
	})

	It("is pushed with the digest that any other build has", func() {
		server := httptest.NewServer(registry.New(registry.Logger(log.New(GinkgoWriter, "", 0))))
		DeferCleanup(server.Close)
		tag := server.Listener.Addr().String() + "/hello:1"
		Expect(run(hello, tag, here, "")).To(Succeed())

		pushed := must(remote.Image(must(name.NewTag(tag)), remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH})))
		Expect(pushed.Digest()).To(Equal(must(must(hello.build(runtime.GOARCH)).Digest())))
	})
})
