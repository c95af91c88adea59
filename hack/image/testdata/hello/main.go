// Hello uses a package that links against libc unless that is turned off.
package main

import "os/user"

func main() { _, _ = user.Current() }
