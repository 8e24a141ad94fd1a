package extract

import (
	"cmp"
	"slices"

	"example.com/trawl/internal/store/dynrow"
)

// takeLinksForDownload gives a field that downloads the type that this implies.
func (f *Field) takeLinksForDownload() {
	if f.Download == "" {
		return
	}
	if f.Type = cmp.Or(f.Type, dynrow.URL); f.Type == dynrow.List {
		f.Of = cmp.Or(f.Of, dynrow.URL)
	}
}

// checkDownload also reserves the name of the column for the paths.
func (f *Field) checkDownload(taken dynrow.Names) error {
	switch {
	case f.Download == "":
		return nil
	case f.Type != dynrow.URL && f.Of != dynrow.URL:
		return f.errorf("download", `%s: only a link can be downloaded; remove the type, or write type = "list" for several`, f.Name)
	}
	if err := taken.AddField(f.Name + dynrow.PathSuffix); err != nil {
		return f.errorf("download", "%s: the path of its file needs a column: %w", f.Name, err)
	}
	return nil
}

func downloads(fields []Field) (names []string) {
	for _, f := range fields {
		if f.Download != "" {
			names = append(names, f.Name)
		}
	}
	return names
}

// DownloadFolder returns the folder that the rules' fields download into, or "" if none does.
func (r Rules) DownloadFolder() (folder string, err error) {
	for _, record := range r.Records {
		fields := record.Fields
		if record.Detail != nil {
			fields = slices.Concat(fields, record.Detail.Fields)
		}
		for _, f := range fields {
			if folder = cmp.Or(folder, f.Download); f.Download != "" && f.Download != folder {
				return "", f.errorf("download", "%s: a job downloads into one folder; write download = %q here too", f.Name, folder)
			}
		}
	}
	return folder, nil
}
