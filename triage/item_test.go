package triage

import "testing"

func TestContentHashIgnoresOnlyLineEndsAndOuterSpace(t *testing.T) {
	// Stored verdicts, decisions and signed plans all hold this value.
	const want = "fc6c04f53273cac29310e583d85a26f564e3e8842b113e2a36007d2886439385"
	for _, body := range []string{"a\nb", "a\r\nb", " a\rb\n\n"} {
		if got := ContentHash(Issue, "title ", body); got != want {
			t.Errorf("body %q hashes to %s", body, got)
		}
	}
	for name, other := range map[string]string{
		"type":        ContentHash(PullRequest, "title", "a\nb"),
		"letter case": ContentHash(Issue, "Title", "a\nb"),
		"boundary":    ContentHash(Issue, "title\x00a", "b"),
		"inner space": ContentHash(Issue, "title", "a\n\nb"),
	} {
		if other == want {
			t.Errorf("another %s gives the same hash", name)
		}
	}
}

func TestReversingARelationTwiceRestoresIt(t *testing.T) {
	for _, r := range Relations() {
		if r.Reversed().Reversed() != r || r.Reversed().IsDuplicate() != r.IsDuplicate() {
			t.Errorf("%s reversed is %s", r, r.Reversed())
		}
	}
}
