package tui

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"dupcanon/triage"
	"dupcanon/tui/internal/desk"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/jobs"
	"dupcanon/tui/internal/label"
	"dupcanon/tui/internal/ui"
)

// pollEvery is how often teammates' decisions are looked for.
const pollEvery = time.Second

// root routes events to the dialog or the pane in view, and draws what is
// around them.
type root struct {
	host    *ui.Host
	opts    Options
	palette draw.Palette
	size    draw.Size
	// frame is the last one drawn, in which the mouse finds its zones.
	frame []draw.Line

	visits     desk.Visits
	visited    []triage.Repo
	remembered desk.Place
	desk       *desk.Desk
	panes      []ui.Pane
	current    int
	// types are those that there is a desk for. It is nil until that is known.
	types []triage.ItemType
	// begun says that the repository's first load has been followed up.
	begun    bool
	quitting bool
}

func newRoot(host *ui.Host, opts Options, visits desk.Visits) *root {
	opts.Source = cmp.Or(opts.Source, triage.SourceRaw)
	r := &root{host: host, opts: opts, palette: opts.Theme.palette(), visits: visits}
	r.palette.ASCII = opts.ASCII
	r.openRepo(opts.Env.Repo)
	r.poll()
	return r
}

func (r *root) poll() {
	r.host.After(pollEvery, func() {
		r.desk.CatchUp()
		r.desk.WatchStages()
		r.remember()
		r.poll()
	})
}

// remember does not wait for q: a terminal may just be closed.
func (r *root) remember() {
	if *r.desk.Place == r.remembered {
		return
	}
	r.remembered = *r.desk.Place
	visits := r.visits.Copy(r.visited)
	ui.Do(r.host, func(context.Context) (struct{}, error) {
		visits.Remember(r.opts.Env)
		return struct{}{}, nil
	}, func(struct{}, error) {})
}

func (r *root) openRepo(repo triage.Repo) {
	env := *r.opts.Env
	env.Repo, env.Progress = repo, nil
	setting := desk.Setting{
		Host: r.host, Env: &env, Jobs: jobs.NewRunner(r.host, &env),
		Work: jobs.Work{Options: r.opts.Analyze, NoSync: r.opts.NoSync, Yes: r.opts.Yes, SyncFirst: r.opts.Demo},
		Demo: r.opts.Demo, Key: r.opts.Key, AllowedSigners: r.opts.AllowedSigners, Browse: r.opts.Browse,
		TurnTo: r.turnTo,
	}
	setting.Jobs.Stored = func() { r.desk.Reload() }
	for _, t := range triage.GitHubTypes() {
		if r.opts.Type == "" || r.opts.Type == t {
			setting.Work.Scopes = append(setting.Work.Scopes, triage.Scope{Type: t, Source: r.opts.Source})
		}
	}
	r.visited, r.begun = append(r.visited, repo), false
	t := cmp.Or(r.opts.Type, r.visits.Of(repo).Type)
	if t.Policy().Noun == "" {
		t = triage.Issue
	}
	r.openDesk(setting, t)
	r.findTypes()
}

func (r *root) turnTo(t triage.ItemType) *desk.Place {
	pane := r.desk.Pane
	r.openDesk(r.desk.Setting, t)
	r.desk.Pane = pane
	return r.desk.Place
}

func (r *root) openDesk(setting desk.Setting, t triage.ItemType) {
	visit := r.visits.Of(setting.Env.Repo)
	visit.Type = t
	scope := r.scope(t)
	if !slices.Contains(setting.Work.Scopes, scope) {
		setting.Work.Scopes = append(slices.Clone(setting.Work.Scopes), scope)
	}
	r.desk, r.panes, r.current = desk.New(setting, scope, visit.Place(t)), nil, -1
	for _, entry := range panes {
		r.panes = append(r.panes, entry.open(r.desk))
	}
}

// begin brings a known repository up to date, once its first frame is out and
// its glossary made: two indexes at once would take twice the memory. A new
// repository waits for the user's word.
func (r *root) begin() {
	d := r.desk
	if r.begun || d.Reloads == 0 || r.types == nil {
		return
	}
	if opts := r.opts.Label; opts != nil && d.Session != nil {
		// Stages could change what is being measured.
		r.opts.Label, r.begun = nil, true
		label.Begin(d, *opts)
		return
	}
	if d.Indexing {
		return
	}
	r.begun = true
	if d.Session != nil || r.opts.Yes || r.opts.Demo {
		d.Jobs.Start(d.Work.Everything())
	}
	if d.Session != nil && len(d.Board.Facts.Items) == 0 && r.opts.Type == "" && !r.opts.Demo {
		r.nextType()
	}
}

func (r *root) Init() tea.Cmd { return r.settle() }

func (r *root) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		r.size = draw.Size{Width: msg.Width, Height: msg.Height}
	case tea.KeyMsg:
		r.key(msg)
	case tea.MouseMsg:
		r.mouse(msg)
	case ui.Finished:
		msg()
	case ui.Due:
		msg()
	}
	return r, r.settle()
}

// settle lets what is in view catch up with an event.
func (r *root) settle() tea.Cmd {
	if r.quitting && !r.host.Writing() {
		return tea.Quit
	}
	r.begin()
	r.sync()
	return r.host.Commands()
}

func (r *root) sync() {
	if wanted := max(slices.IndexFunc(panes, func(p paneEntry) bool { return p.name == r.desk.Pane }), 0); wanted != r.current {
		r.current = wanted
		r.pane().Show()
	}
	r.pane().Sync(r.size)
	if dialog := r.host.Dialog(); dialog != nil {
		dialog.Sync(r.size)
	}
}

func (r *root) pane() ui.Pane { return r.panes[r.current] }

// longestBurst is the most characters that a slow link brings at once. More are
// a paste from a terminal that does not mark its pastes.
const longestBurst = 4

func (r *root) key(key tea.KeyMsg) {
	r.host.Hush()
	if key.Type != tea.KeyRunes || (len(key.Runes) == 1 && !key.Paste) {
		r.press(key)
		return
	}
	for i, char := range key.Runes {
		if dialog := r.host.Dialog(); dialog != nil {
			dialog.Type(tea.KeyMsg{Type: tea.KeyRunes, Runes: key.Runes[i:]})
			return
		}
		if key.Paste || (len(key.Runes) > longestBurst && !strings.ContainsRune("jk/#", char)) {
			r.host.Say(draw.Warn, "Pasted text is ignored here.")
			return
		}
		r.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{char}})
		r.sync()
	}
}

func (r *root) press(key tea.KeyMsg) {
	switch dialog := r.host.Dialog(); {
	case key.Type == tea.KeyCtrlC:
		r.quitting = true
	case dialog == nil:
		r.host.Press(r.bindings(), key)
	case !r.host.Press(dialog.Keys(), key):
		dialog.Type(key)
	}
}

func (r *root) mouse(event tea.MouseMsg) {
	if event.Action != tea.MouseActionPress || event.Y < 0 || event.Y >= len(r.frame) {
		return
	}
	switch zone := r.frame[event.Y].ZoneAt(event.X); {
	case zone == nil:
	case event.Button == tea.MouseButtonLeft && zone.Click != nil:
		r.host.Hush()
		zone.Click()
	case event.Button == tea.MouseButtonWheelDown && zone.Wheel != nil:
		zone.Wheel(1)
	case event.Button == tea.MouseButtonWheelUp && zone.Wheel != nil:
		zone.Wheel(-1)
	}
}
