//go:build !cgo

package ferrokern

// Go has no way to fail a build with a message, but the compiler quotes this string.
var _ int = "ferrokern needs cgo: install a C compiler and set CGO_ENABLED=1"
