// Package tui is the workbench, in which a triager decides pairs, signs a plan
// and applies it while the pipeline runs behind. The root here only routes; each
// pane is a package under internal.
package tui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/cli/go-gh/v2/pkg/browser"

	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/pipeline/measure"
	"dupcanon/triage"
	"dupcanon/triage/parallel"
	"dupcanon/tui/internal/desk"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

// Theme says which colours suit the terminal.
type Theme string

// The themes. Auto never asks the terminal, which may not answer: it goes by
// NO_COLOR and COLORFGBG, and else uses colours that suit any background.
const (
	Auto    Theme = "auto"
	Dark    Theme = "dark"
	Light   Theme = "light"
	NoColor Theme = "none"
)

// Options say what to open. Only Env, In and Out are required.
type Options struct {
	Env *pipeline.Env
	// Type is the only one that the pipeline runs on, and the first in view.
	// Without it the pipeline runs on all, and the review resumes where it ended.
	Type    triage.ItemType
	Source  triage.Source
	Analyze analyze.Options
	// NoSync keeps the pipeline away from GitHub.
	NoSync bool
	// Yes runs the pipeline on a new repository, and paid work, without asking.
	Yes bool
	// Label, if set, opens blind labelling, and the pipeline waits to be asked.
	Label *measure.StartOptions
	// Demo says that the repository is fictional.
	Demo  bool
	Theme Theme
	// ASCII draws the frame and the signs without other characters.
	ASCII bool
	// Key and AllowedSigners are the files for signing and for verifying; empty
	// means those in the configuration directory.
	Key, AllowedSigners string
	// Browse opens a URL. It defaults to the user's browser.
	Browse func(url string) error

	In  io.Reader
	Out io.Writer
}

// framesPerSecond is Bubble Tea's most, so that a frame waits 8 ms at worst.
const framesPerSecond = 120

// Run shows the workbench until the user quits or ctx ends.
func Run(ctx context.Context, opts Options) error {
	if opts.Browse == nil {
		// What a launcher prints would scribble over the screen.
		opts.Browse = browser.New("", io.Discard, io.Discard).Browse
	}
	defer keepSmall()()
	defer parallel.Spare()()

	screen := ui.NewScreen(opts.Out)
	host := ui.NewHost(ctx, screen)
	r := newRoot(host, opts, desk.ReadVisits(opts.Env.DataDir))

	var (
		model   tea.Model = r
		program *tea.Program
	)
	if observer, ok := opts.Out.(ui.Observer); ok {
		model = observer.Observe(r, host, func(msg tea.Msg) { program.Send(msg) })
	}
	program = tea.NewProgram(model, tea.WithContext(ctx), tea.WithInput(opts.In), tea.WithOutput(screen.Output()),
		tea.WithAltScreen(), tea.WithMouseCellMotion(), tea.WithFPS(framesPerSecond), tea.WithoutSignalHandler())
	_, err := program.Run()
	host.Stop()
	r.visits.Copy(r.visited).Remember(opts.Env)
	if err != nil {
		return errors.Join(ctx.Err(), fmt.Errorf("the workbench: %w", err))
	}
	return nil
}

func (t Theme) palette() draw.Palette {
	// COLORFGBG ends with the number of the background's colour.
	colours := os.Getenv("COLORFGBG")
	background := colours[strings.LastIndex(colours, ";")+1:]
	switch {
	case t == Dark:
		return draw.Dark
	case t == Light:
		return draw.Light
	case t == NoColor, os.Getenv("NO_COLOR") != "":
		return draw.Palette{}
	case background == "7", background == "15":
		return draw.Light
	case background == "0":
		return draw.Dark
	default:
		return draw.Either
	}
}
