package batch_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"pgregory.net/rapid"

	"example.com/trawl/internal/export/batch"
	"example.com/trawl/internal/test/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t rapid.TB, sink batch.Sink, batches ...arrow.Record) {
	for _, b := range batches {
		if err := sink.Write(b); err != nil {
			t.Fatal(err)
		}
	}
	if err := sink.Finish(); err != nil {
		t.Fatal(err)
	}
}

func record(schema *arrow.Schema, rows []byte) arrow.Record {
	r, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, bytes.NewReader(rows))
	return must(r, err)
}

func TestEveryTypeInEverySink(t *testing.T) {
	text := arrow.BinaryTypes.String
	var fields []arrow.Field
	for i, kind := range []arrow.DataType{
		text, arrow.FixedWidthTypes.Boolean, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Float64,
		arrow.FixedWidthTypes.Date32, arrow.FixedWidthTypes.Timestamp_us, arrow.ListOf(text), arrow.MapOf(text, text),
	} {
		fields = append(fields, arrow.Field{Name: strings.Fields("s b i l f d t list map")[i], Type: kind, Nullable: true})
	}
	schema := arrow.NewSchema(fields, nil)
	first := record(schema, []byte(`[{"s":"书\"","b":true,"i":-1,"l":5000000000,"f":-0.25,"d":"2024-03-05","t":"2024-03-05T01:02:03.000004Z",
		"list":["x","y"],"map":[{"key":"j","value":"1"},{"key":"k","value":"2"}]}, {}]`))
	second := record(schema, []byte(`[{"s":"","b":false,"list":[],"map":[]}]`))

	var out bytes.Buffer
	write(t, batch.NewJSONLines(&out, schema), first, second)
	const wantJSON = `{"s":"书\"","b":true,"i":-1,"l":5000000000,"f":-0.25,"d":"2024-03-05","t":"2024-03-05T01:02:03.000004Z","list":["x","y"],"map":{"j":"1","k":"2"}}
{"s":null,"b":null,"i":null,"l":null,"f":null,"d":null,"t":null,"list":null,"map":null}
{"s":"","b":false,"i":null,"l":null,"f":null,"d":null,"t":null,"list":[],"map":{}}
`
	if out.String() != wantJSON {
		t.Errorf("JSON:\n%s", &out)
	}

	out.Reset()
	write(t, batch.NewCSV(&out, schema, false), first, second)
	const wantCSV = `s,b,i,l,f,d,t,list,map
"书""",true,-1,5000000000,-0.25,2024-03-05,2024-03-05T01:02:03.000004Z,"[""x"",""y""]","{""j"":""1"",""k"":""2""}"
,,,,,,,,
"",false,,,,,,"[]","{}"
`
	if out.String() != wantCSV {
		t.Errorf("CSV:\n%s", &out)
	}

	file := must(os.Create(filepath.Join(t.TempDir(), "all.parquet")))
	defer file.Close()
	write(t, must(batch.NewParquet(file, schema)), first, second)
	duck := exec.Command(testenv.Program(t, "duckdb"), "-init", os.DevNull, "-list", "-noheader", "-c",
		`SELECT to_json(r) FROM (SELECT * REPLACE (strftime(t AT TIME ZONE 'UTC', '%Y-%m-%dT%H:%M:%S.%fZ') AS t) FROM 'all.parquet') r`)
	duck.Dir = filepath.Dir(file.Name())
	if got, err := duck.CombinedOutput(); err != nil || string(got) != wantJSON {
		t.Errorf("Parquet: %v\n%s", err, got)
	}
}

func TestCSVHoldsNoFormulaAndLosesNothing(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{{Name: "text", Type: arrow.BinaryTypes.String}}, nil)
	formula := regexp.MustCompile(`^\s*[-=+@＝]`)
	guarded := regexp.MustCompile(`^'(['\s]*[-=+@＝])`)
	testenv.Property(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("=+-@＝'\" \t\n,;a书")), 0, 6, -1).Draw(t, "text")
		var out bytes.Buffer
		write(t, batch.NewCSV(&out, schema, false), record(schema, must(json.Marshal([]map[string]string{{"text": text}}))))
		cell := must(csv.NewReader(&out).ReadAll())[1][0]
		if formula.MatchString(cell) || guarded.ReplaceAllString(cell, "$1") != text {
			t.Fatalf("%q became %q", text, cell)
		}
	})
}

func TestParquetRefusesAnUnknownType(t *testing.T) {
	_, err := batch.NewParquet(io.Discard, arrow.NewSchema([]arrow.Field{{Name: "odd", Type: arrow.Null}}, nil))
	if err == nil || !strings.Contains(err.Error(), "column odd") {
		t.Error(err)
	}
}

func TestFloatsAreWrittenInPlainDigits(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{{Name: "f", Type: arrow.PrimitiveTypes.Float64}}, nil)
	rows := record(schema, []byte(`[{"f": 30005000}, {"f": 0.00001}, {"f": 1e300}]`))
	var out bytes.Buffer
	write(t, batch.NewCSV(&out, schema, false), rows)
	write(t, batch.NewJSONArray(&out, schema), rows)
	if want := "f\n30005000\n0.00001\n1e+300\n" + `[{"f":30005000},` + "\n"; !strings.HasPrefix(out.String(), want) {
		t.Errorf("got:\n%s", &out)
	}
}
