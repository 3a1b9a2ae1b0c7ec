package main

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"strconv"
)

var garbage []byte

func main() {
	size, _ := strconv.Atoi(os.Args[1])
	var held [][]byte
	for i := 0; i < size; i++ {
		held = append(held, bytes.Repeat([]byte{1}, 1<<20))
	}
	for i := 0; i < 300; i++ {
		garbage = bytes.Repeat([]byte{1}, 1<<20)
	}
	runtime.KeepAlive(held)
	fmt.Println("held")
	fmt.Fprintln(os.Stderr, "and done")
}
