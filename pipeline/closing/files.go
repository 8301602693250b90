package closing

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"dupcanon/pipeline"
)

// maxFileSize holds an approval of some 300,000 closes.
const maxFileSize = 32 << 20

// approvalPath is where a run's approval file is kept.
func approvalPath(env *pipeline.Env, runID string) string {
	return filepath.Join(env.DataDir, "approvals", runID+".json")
}

// SignersPath is the list of other people's keys whose approvals count.
func SignersPath(env *pipeline.Env) string { return filepath.Join(env.ConfigDir, "allowed_signers") }

func ownKeyPath(env *pipeline.Env) string { return filepath.Join(env.ConfigDir, "signing_key") }

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than %d MiB, so it is some other file", path, maxFileSize>>20)
	}
	return text, err
}

// replaceFile leaves the old text in place if the new cannot be written whole.
func replaceFile(path string, text []byte) error { return publish(path, text, os.Rename) }

// publish writes text beside path, readable by its owner alone, and has move
// put it there.
func publish(path string, text []byte, move func(from, to string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	_, err = temp.Write(text)
	if err = cmp.Or(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return move(temp.Name(), path)
}
