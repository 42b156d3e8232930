package main

import "os"

func main() {
	hash := 0
	for n := 0; n < 100000000 && (n < 5000000 || len(os.Args) == 1); n++ {
		hash = hash*31 + n
	}
	if hash == 0 {
		os.Exit(1)
	}
}
