package corpustest

import (
	"flag"
	"math"
	"slices"
	"testing"
)

var refit = flag.Bool("refit", false, "fit the weights of retrieval and the local judge again")

// Refitting skips the test unless -refit was given.
func Refitting(tb testing.TB) {
	tb.Helper()
	if !*refit {
		tb.Skip("runs only with -refit")
	}
}

// Option is one of the alternatives in a Choice.
type Option struct {
	Signals []float64
	Right   bool
}

// Choice is a set of options of which at least one is right. A yes-or-no question
// is the choice between its signals and all zeros.
type Choice []Option

// CheckWeights fits a softmax model to the choices, prints its weights, and fails
// the test if they are not the ones in use.
func CheckWeights(tb testing.TB, inUse []float64, choices []Choice) {
	tb.Helper()
	const tolerance = 0.05
	fitted := fit(len(inUse), choices)
	for i, w := range fitted {
		fitted[i] = math.Round(w*100) / 100
	}
	tb.Logf("fitted to %d choices: %#v", len(choices), fitted)
	if !slices.EqualFunc(fitted, inUse, func(a, b float64) bool { return math.Abs(a-b) <= tolerance }) {
		tb.Errorf("the weights in use are %v: replace them, raise the version and fit again", inUse)
	}
}

// fit climbs the log-likelihood of the right options by Newton's method.
func fit(n int, choices []Choice) []float64 {
	const steps, ridge, maxStep = 25, 0.02, 3
	weights := make([]float64, n)
	for range steps {
		// Each row is one of the curvature, with the gradient's entry at its end.
		system := make([][]float64, n)
		for i := range system {
			system[i] = make([]float64, n+1)
			system[i][i], system[i][n] = ridge, -ridge*weights[i]
		}
		for _, choice := range choices {
			choice.addTo(system, weights)
		}
		for i, step := range solve(system, maxStep) {
			weights[i] += step
		}
	}
	return weights
}

func (c Choice) addTo(system [][]float64, weights []float64) {
	n := len(weights)
	odds, mean := make([]float64, len(c)), make([]float64, n)
	var all, right float64
	for o, option := range c {
		for i, w := range weights {
			odds[o] += w * option.Signals[i]
		}
		odds[o] = math.Exp(odds[o])
		if all += odds[o]; option.Right {
			right += odds[o]
		}
	}
	for o, option := range c {
		for i, x := range option.Signals {
			mean[i] += odds[o] / all * x
		}
	}
	for o, option := range c {
		for i, x := range option.Signals {
			if option.Right {
				system[i][n] += odds[o] / right * (x - mean[i])
			}
			for j, y := range option.Signals {
				system[i][j] += odds[o] / all * (x - mean[i]) * (y - mean[j])
			}
		}
	}
}

// solve is Gauss-Jordan elimination of a positive definite system. It scales the
// solution down until no entry exceeds limit.
func solve(system [][]float64, limit float64) []float64 {
	for i, pivot := range system {
		for r, row := range system {
			if factor := row[i] / pivot[i]; r != i {
				for j := range row {
					row[j] -= factor * pivot[j]
				}
			}
		}
	}
	solution, largest := make([]float64, len(system)), limit
	for i, row := range system {
		solution[i] = row[len(system)] / row[i]
		largest = max(largest, math.Abs(solution[i]))
	}
	for i := range solution {
		solution[i] *= limit / largest
	}
	return solution
}
