package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"dupcanon/pipeline/measure"
	"dupcanon/triage"
	"dupcanon/triage/gate"
	"dupcanon/triage/text"
)

// standardStream is the file name of standard input or output.
const standardStream = "-"

type exportedSampleJSON struct {
	Type   triage.ItemType `json:"type"`
	Sample string          `json:"sample"`
	Seed   int64           `json:"seed"`
	Rows   int             `json:"rows"`
	TooFew bool            `json:"too_few"`
}

func (a *app) exportLabels(ctx context.Context, labellings []*measure.Labelling, f *labelFlags) error {
	if f.exportTo == standardStream && a.wantsJSON() {
		return errors.New("--export - prints CSV; name a file, or leave out --json")
	}
	if err := a.confirmOverwrite(ctx, labellings, f.exportTo); err != nil {
		return err
	}
	var (
		file    bytes.Buffer
		sheet   = measure.NewSheetWriter(&file)
		samples []exportedSampleJSON
		empty   []error
	)
	for _, l := range labellings {
		sample, err := a.exportSample(ctx, sheet, l, f)
		switch {
		case errors.Is(err, measure.ErrNothingToLabel):
			empty = append(empty, err)
		case err != nil:
			return err
		default:
			samples = append(samples, sample)
		}
	}
	if len(labellings) == 0 {
		return fmt.Errorf("%w: the repository has no items; sync or import them first", measure.ErrNothingToLabel)
	}
	if len(samples) == 0 {
		return errors.Join(empty...)
	}
	if f.exportTo == standardStream {
		_, err := file.WriteTo(a.out)
		return err
	}
	if err := os.WriteFile(f.exportTo, file.Bytes(), 0o600); err != nil {
		return fmt.Errorf("%w; the sample is kept, so export it to another file", err)
	}
	a.tell("Wrote %[1]s. In its label column, answer yes, no or unsure: would resolving the canonical resolve\n"+
		"the other too? Then run `dupcanon label --import %[1]s`.", f.exportTo)
	if a.wantsJSON() {
		return a.printJSON(struct {
			File    string               `json:"file"`
			Samples []exportedSampleJSON `json:"samples"`
		}{f.exportTo, samples})
	}
	return nil
}

func (a *app) exportSample(ctx context.Context, sheet *measure.SheetWriter, l *measure.Labelling, f *labelFlags) (out exportedSampleJSON, err error) {
	round, drew, err := l.Start(ctx, f.start())
	if err != nil {
		return out, err
	}
	ev, err := l.Evaluate(ctx)
	if err != nil {
		return out, err
	}
	out = exportedSampleJSON{Type: ev.Gate.Scope.Type, Sample: round.Sample, Seed: round.Seed, TooFew: ev.TooFew}
	verb := "Resuming"
	if drew {
		verb = "Drew"
	}
	a.tell("%s sample %s of %s (seed %d): %s to answer.", verb, round.Sample, out.Type.Plural(), round.Seed, text.Count(len(round.Pending), "pair"))
	if ev.TooFew {
		a.tell("%s", measure.Describe(ev).TooFew)
	}
	out.Rows, err = sheet.Write(l, round)
	return out, err
}

// confirmOverwrite asks before an export replaces anything but a sheet whose
// answers are all stored.
func (a *app) confirmOverwrite(ctx context.Context, labellings []*measure.Labelling, path string) error {
	if info, err := os.Stat(path); path == standardStream || err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil //nolint:nilerr // writing the file will tell what is wrong with its path
	}
	why := path + " holds something that is not imported"
	if im, err := a.readLabels(ctx, labellings, path); err == nil && im.New == 0 {
		return nil
	}
	return insist(a.ask(ctx, why+"; replacing it", why+". Replace it?"))
}

func (a *app) readLabels(ctx context.Context, labellings []*measure.Labelling, path string) (*measure.Import, error) {
	if path == standardStream {
		return measure.ReadSheet(ctx, labellings, "standard input", a.in)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return measure.ReadSheet(ctx, labellings, path, file)
}

type pairJSON struct {
	Number    int `json:"number"`
	Canonical int `json:"canonical"`
}

func newPairsJSON(pairs []triage.Pair) []pairJSON {
	out := make([]pairJSON, len(pairs))
	for i, p := range pairs {
		out[i] = pairJSON{p.Number, p.Target}
	}
	return out
}

func (a *app) importLabels(ctx context.Context, labellings []*measure.Labelling, path string) error {
	im, err := a.readLabels(ctx, labellings, path)
	if err != nil {
		return fmt.Errorf("nothing was imported: %w", err)
	}
	unaccepted, err := im.Commit(ctx)
	if err != nil {
		return fmt.Errorf("%w; import the file again to store the rest", err)
	}
	if a.wantsJSON() {
		return a.printJSON(struct {
			Imported   int        `json:"imported"`
			Unchanged  int        `json:"unchanged"`
			Blank      int        `json:"blank"`
			Late       []pairJSON `json:"changed_too_late"`
			Unaccepted []pairJSON `json:"not_accepted"`
		}{im.New, im.Unchanged, im.Blank, newPairsJSON(im.Late), newPairsJSON(unaccepted)})
	}
	a.say("Imported %s; %d unchanged, %d blank.", text.Count(im.New, "label"), im.Unchanged, im.Blank)
	if len(im.Late) > 0 {
		a.say("Changed after the sample was finished, so both answers stand and the pair counts as wrong: %s.", listPairs(im.Late))
	}
	if len(unaccepted) > 0 {
		a.say("Labelled as duplicates, but not accepted because of an edit, a reject or a skip: %s.", listPairs(unaccepted))
	}
	for _, l := range labellings {
		ev, err := l.Evaluate(ctx)
		if err != nil {
			return err
		}
		a.tellProgress(ev)
	}
	return nil
}

func (a *app) tellProgress(ev gate.Evaluation) {
	switch of := ev.Gate.Scope.Type.Plural(); {
	case ev.Drawn > 0:
		a.tell("The sample of %s counts once it is finished: %s still to answer.", of, text.Count(ev.Drawn-ev.Answered, "pair"))
	case len(ev.Gate.Samples) > 0:
		a.tell("The sample of %s is finished; `dupcanon evaluate` shows the result.", of)
	}
}

func listPairs(pairs []triage.Pair) string {
	names := make([]string, len(pairs))
	for i, p := range pairs {
		names[i] = p.String()
	}
	return strings.Join(names, ", ")
}
