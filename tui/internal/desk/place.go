package desk

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"

	"dupcanon/pipeline"
	"dupcanon/triage"
)

// Place is where the reviewer is in one scope.
type Place struct {
	// Pane is the name of the pane in view. Setting it turns to that pane.
	Pane PaneName `json:"pane"`
	// Selection is the pair that every pane follows. Its Target may be 0.
	Selection triage.Pair `json:"selection"`
	// List and Filter are those of the Clusters pane.
	List   string `json:"list"`
	Filter string `json:"filter"`
}

// Visit is where the reviewer is in one repository.
type Visit struct {
	Type   triage.ItemType            `json:"type"`
	Places map[triage.ItemType]*Place `json:"places"`
}

// Place returns the place in one type, which starts at the first pane.
func (v *Visit) Place(t triage.ItemType) *Place {
	if v.Places[t] == nil {
		v.Places[t] = &Place{}
	}
	return v.Places[t]
}

// Visits are by Repo.Key.
type Visits map[string]*Visit

// Of returns the visit to a repository.
func (v Visits) Of(repo triage.Repo) *Visit {
	if visit := v[repo.Key()]; visit == nil || visit.Places == nil {
		v[repo.Key()] = &Visit{Places: make(map[triage.ItemType]*Place)}
	}
	return v[repo.Key()]
}

func visitsPath(dataDir string) string { return filepath.Join(dataDir, "workbench.json") }

// ReadVisits returns the remembered visits. They are a convenience, so a file
// that cannot be read counts as none.
func ReadVisits(dataDir string) Visits {
	var visits Visits
	if content, err := os.ReadFile(visitsPath(dataDir)); err != nil || json.Unmarshal(content, &visits) != nil || visits == nil {
		return Visits{}
	}
	return visits
}

// Copy returns the visits to some repositories, as they are now.
func (v Visits) Copy(repos []triage.Repo) Visits {
	copied := Visits{}
	for _, repo := range repos {
		visit := copied.Of(repo)
		visit.Type = v.Of(repo).Type
		for t := range v.Of(repo).Places {
			*visit.Place(t) = *v.Of(repo).Place(t)
		}
	}
	return copied
}

// Remember stores these visits, and keeps those to other repositories.
func (v Visits) Remember(env *pipeline.Env) {
	all := ReadVisits(env.DataDir)
	maps.Copy(all, v)
	content, err := json.Marshal(all)
	if err == nil {
		err = os.WriteFile(visitsPath(env.DataDir), content, 0o600)
	}
	if err != nil {
		env.Log.Warn("the place in the review was not saved", "error", err.Error())
	}
}
