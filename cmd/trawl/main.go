// Command trawl is a batch web crawler: every stage and tool in one program.
package main

import "example.com/trawl"

func main() {
	trawl.Main()
}
