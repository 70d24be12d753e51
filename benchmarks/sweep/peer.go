package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/datasets/files"
)

// peer is the Python process that times the counterparts. Nil stands for none.
type peer struct {
	command  *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
	folder   string
}

func (s settings) startPeer(ctx context.Context) (*peer, error) {
	if s.python == "" {
		return nil, nil
	}
	p := &peer{command: exec.CommandContext(ctx, s.python, s.script, fmt.Sprint(s.limit.Seconds()))}
	p.command.Stderr = os.Stderr
	requests, inErr := p.command.StdinPipe()
	answers, outErr := p.command.StdoutPipe()
	err := errors.Join(inErr, outErr, p.command.Start())
	if err != nil {
		return nil, fmt.Errorf(`%w; -python "" leaves the counterparts out`, err)
	}
	p.requests, p.answers = requests, json.NewDecoder(answers)
	p.folder, err = os.MkdirTemp("", "fiedler-sweep-")
	return p, err
}

func (p *peer) stop() error {
	if p == nil {
		return nil
	}
	return errors.Join(p.requests.Close(), p.command.Wait(), os.RemoveAll(p.folder))
}

// measure hands the counterpart the very matrix that Fiedler got. It returns NaN if there is none.
func (p *peer) measure(j job, in *input) (float64, error) {
	if p == nil || j.peer == "" {
		return math.NaN(), nil
	}
	path, content := filepath.Join(p.folder, "input.npy"), new(bytes.Buffer)
	if _, sparse := in.matrix.(mat.NonZeroDoer); sparse {
		path = filepath.Join(p.folder, "input.mtx")
	}
	request := map[string]any{"job": j.peer, "path": path, "k": j.k}
	var seconds *float64
	if err := errors.Join(files.WriteMatrix(content, path, in.matrix), os.WriteFile(path, content.Bytes(), 0o600),
		json.NewEncoder(p.requests).Encode(request), p.answers.Decode(&seconds)); err != nil {
		return 0, fmt.Errorf("the counterpart: %w", err)
	}
	if seconds == nil {
		return math.Inf(1), nil
	}
	return *seconds, nil
}
