// Command plugin-go is trawl with one plugin built in.
package main

import "example.com/trawl"

func main() {
	trawl.Main(recipes())
}
