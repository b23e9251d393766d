// Package synthtest runs the CDK app for tests elsewhere, and reads its templates. It does not import CDK.
package synthtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

const module = "github.com/peerage/peerage/"

// Build compiles one of the module's commands, such as "infra", for this machine.
func Build(command, binary string) error {
	return run(exec.Command("go", "build", "-buildvcs=false", "-tags", "lambda.norpc", "-ldflags", "-s -w", "-o", binary, module+command))
}

// Synthesise runs the app on some configs' text, and returns the folder of each one's templates, within scratch.
// The folder lambdas holds NAME/bootstrap for each function.
func Synthesise(scratch, lambdas string, configs ...string) (folders []string, err error) {
	cmd := exec.Command(filepath.Join(scratch, "infra"))
	cmd.Env = append(os.Environ(), "PEERAGE_LAMBDAS="+lambdas)
	for i, config := range configs {
		path := filepath.Join(scratch, fmt.Sprint(i, ".yaml"))
		if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
			return nil, err
		}
		cmd.Args, folders = append(cmd.Args, path), append(folders, path+".out")
	}
	if err := Build("infra", cmd.Path); err != nil {
		return nil, err
	}
	return folders, run(cmd)
}

func run(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}

// Functions are the folders in functions/.
var Functions = []string{"resolve", "sweep", "link", "query"}

// Hub is the name of the hub's template in the app's output.
const Hub = "Peerage.template.json"

// Resources returns the properties of a template's resources of one type, by logical id. There must be some.
func Resources[T any](template, kind string) (map[string]T, error) {
	var document struct {
		Resources map[string]struct {
			Type       string
			Properties json.RawMessage
		}
	}
	if err := ReadJSON(template, &document); err != nil {
		return nil, err
	}
	found := map[string]T{}
	for id, resource := range document.Resources {
		if resource.Type != kind {
			continue
		}
		var properties T
		if err := json.Unmarshal(resource.Properties, &properties); err != nil {
			return nil, fmt.Errorf("%s in %s: %w", id, filepath.Base(template), err)
		}
		found[id] = properties
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s has no %s", filepath.Base(template), kind)
	}
	return found, nil
}

// Only returns the properties of a template's one resource of a type.
func Only[T any](template, kind string) (only T, err error) {
	found, err := Resources[T](template, kind)
	if err != nil {
		return only, err
	}
	if len(found) > 1 {
		return only, fmt.Errorf("%s has %d of %s", filepath.Base(template), len(found), kind)
	}
	return slices.Collect(maps.Values(found))[0], nil
}

// ReadJSON decodes a file.
func ReadJSON[T any](path string, into *T) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// Function is an AWS::Lambda::Function.
type Function struct {
	FunctionName, Handler string
	Timeout, MemorySize   int
	Code                  struct{ S3Key string }
	Environment           struct{ Variables map[string]string }
	Role                  Reference
}

// Reference is an Fn::GetAtt: a logical id, and the attribute.
type Reference struct {
	GetAtt [2]string `json:"Fn::GetAtt"`
}

// Strings is a list in a policy. CDK writes a list of one as its item.
type Strings []string

// UnmarshalJSON takes either form.
func (s *Strings) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		data = []byte("[" + string(data) + "]")
	}
	return json.Unmarshal(data, (*[]string)(s))
}
