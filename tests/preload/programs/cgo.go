package main

// __attribute__((noinline)) long in_c(long n) {
//     volatile long sum = 0;
//     while (n--) sum += n;
//     return sum;
// }
import "C"

import (
	"fmt"
	"os/exec"
)

//go:noinline
func inGo(n int) (hash int) {
	for ; n > 0; n-- {
		hash = hash*31 + n
	}
	return
}

func main() {
	hashes := make(chan int)
	go func() { hashes <- inGo(600000000) }()
	fmt.Println(C.in_c(600000000), <-hashes, exec.Command("true").Run())
	defer func() { fmt.Println(recover()) }()
	var nowhere *int
	fmt.Println(*nowhere)
}
