package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// version is the tag or commit that Go stamped on the binary when it built it.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// nameProgram makes help and advice say "gh dupcanon" if the binary has the name
// of a gh extension.
func (a *app) nameProgram(root *cobra.Command) {
	if !strings.HasPrefix(filepath.Base(os.Args[0]), "gh-") {
		return
	}
	names := []string{"completion", "help"}
	for _, cmd := range root.Commands() {
		names = append(names, cmd.Name())
	}
	a.commands = regexp.MustCompile("(?m)(^|[\\s`\"(])(?:gh )?dupcanon( (?:--?\\w|(?:" + strings.Join(names, "|") + ")\\b)|`)")
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "gh dupcanon"}
	eachCommand(root, func(cmd *cobra.Command) {
		cmd.Short, cmd.Long, cmd.Example = a.asTyped(cmd.Short), a.asTyped(cmd.Long), a.asTyped(cmd.Example)
	})
}

// asTyped words the commands that a message suggests as this user types them.
func (a *app) asTyped(message string) string {
	if a.commands == nil {
		return message
	}
	return a.commands.ReplaceAllString(message, "${1}gh dupcanon$2")
}

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, sub := range cmd.Commands() {
		eachCommand(sub, visit)
	}
}
