// Dupcanon is a terminal workbench that finds duplicate GitHub issues and pull
// requests, and closes each into one open canonical under a signed plan.
package main

import (
	"os"

	"dupcanon/cli"
)

func main() { os.Exit(cli.Main()) }
