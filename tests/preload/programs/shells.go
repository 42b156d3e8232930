package main

import "C"

import (
	"os"
	"os/exec"
)

func main() {
	for i := 0; i < 3; i++ {
		exec.Command("sh", "-c", os.Args[1]).Run()
	}
}
