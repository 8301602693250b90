package ui

import (
	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"dupcanon/tui/internal/draw"
)

// maxInput is the most characters that an input takes: some thousand logins.
const maxInput = 64 << 10

// Input is a line of text that is being edited.
type Input struct{ editor textinput.Model }

// NewInput returns an input that holds value, with the cursor at its end.
func NewInput(value string) *Input {
	editor := textinput.New()
	editor.CharLimit = maxInput
	editor.KeyMap.Paste.SetEnabled(false)
	editor.Cursor.SetMode(cursor.CursorStatic)
	editor.Focus()
	editor.SetValue(value)
	return &Input{editor}
}

// Type edits the text.
func (in *Input) Type(key tea.KeyMsg) { in.editor, _ = in.editor.Update(key) }

// Value is the text.
func (in *Input) Value() string { return in.editor.Value() }

// View wraps the text, and shows the rows that lead up to the cursor.
func (in *Input) View(size draw.Size) []draw.Line {
	runes, at := []rune(in.Value()+" "), in.editor.Position()
	if runes[at] == ' ' {
		runes[at] = '\u00a0' // so that wrapping does not drop the cursor
	}
	upToCursor := draw.Join(draw.Text(draw.Plain, string(runes[:at])), draw.Text(draw.Reverse, string(runes[at])))
	rows := draw.Join(upToCursor, draw.Text(draw.Plain, string(runes[at+1:]))).Wrap(size.Width, 0)
	height := max(size.Height, 1)
	first := min(max(len(upToCursor.Wrap(size.Width, 0))-height, 0), len(rows)-1)
	return rows[first:min(first+height, len(rows))]
}
