package sandbox

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"dupcanon/triage"
	"dupcanon/triage/intent"
)

// File is a pull request's change to one file, with what the file then holds.
type File struct {
	intent.FileChange
	Content string
}

// SetDiff says what a pull request changes, as if it always had. Until then its
// files are listed without patches.
func (s *Server) SetDiff(number int, files ...File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.find(number); r != nil {
		r.setDiff(files)
	}
}

// Push gives a pull request a new head commit, with these changes in all.
func (s *Server) Push(number int, files ...File) {
	s.change(number, func(r *record) {
		r.setDiff(files)
		r.HeadCommit = fmt.Sprintf("%.20x", sha256.Sum256(fmt.Append(nil, r.HeadCommit, files)))
	})
}

func (r *record) setDiff(files []File) {
	r.diff, r.Files = files, nil
	for _, f := range files {
		r.Files = append(r.Files, f.Path)
	}
}

// routeDiff understands the requests for a pull request's files and for a file's content.
func (s *Server) routeDiff(r *http.Request, owner, name, resource string) (call, bool) {
	var c call
	if path, ok := strings.CutPrefix(resource, "contents/"); ok {
		c = call{op: Operation{Name: "File"}, run: func(Fault) *answer { return s.content(r.URL.Query().Get("ref"), path) }}
	} else if _, err := fmt.Sscanf(resource, "pulls/%d/files", &c.op.Number); err == nil {
		number := c.op.Number
		c.op.Name, c.run = "Diff", func(Fault) *answer { return s.filePage(r, resource, number) }
	}
	run := c.run
	c.run = func(fault Fault) *answer {
		switch current, former := s.isNamed(owner, name); {
		case current:
			return run(fault)
		case former:
			return s.moved(r, resource)
		default:
			return restError(http.StatusNotFound, "Not Found")
		}
	}
	return c, run != nil && r.Method == http.MethodGet
}

func (s *Server) content(commit, path string) *answer {
	for _, r := range s.items {
		for _, f := range r.diff {
			if r.HeadCommit == commit && f.Path == path && f.Content != "" {
				return &answer{status: http.StatusOK, body: map[string]any{"type": "file", "encoding": "base64", "content": []byte(f.Content)}}
			}
		}
	}
	return restError(http.StatusNotFound, "Not Found")
}

func (s *Server) filePage(req *http.Request, resource string, number int) *answer {
	r := s.find(number)
	if r == nil || r.Type != triage.PullRequest {
		return restError(http.StatusNotFound, "Not Found")
	}
	query := req.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	page, _ := strconv.Atoi(query.Get("page"))
	if size, page = min(size, 100), max(page, 1); size <= 0 {
		size = 30
	}
	files := []map[string]string{}
	for i := (page - 1) * size; i < min(page*size, len(r.Files)); i++ {
		f := intent.FileChange{Path: r.Files[i], Status: "modified"}
		if r.diff != nil {
			f = r.diff[i].FileChange
		}
		file := map[string]string{"filename": f.Path, "status": f.Status}
		for key, value := range map[string]string{"previous_filename": f.OldPath, "sha": f.Blob, "patch": f.Patch} {
			if value != "" {
				file[key] = value
			}
		}
		files = append(files, file)
	}
	reply := &answer{status: http.StatusOK, body: files}
	if page*size < len(r.Files) {
		query.Set("page", strconv.Itoa(page+1))
		reply.header = map[string]string{"Link": fmt.Sprintf(`<%s>; rel="next"`, s.restURL(req, resource, query))}
	}
	return reply
}
