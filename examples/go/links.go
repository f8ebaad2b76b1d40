package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

type link struct {
	from, to string
	weight   number
}

// readLinks reads CSV whose header names the columns from, to and weightColumn, in any order and letter
// case. The fields may be separated by commas, semicolons or tabs.
func readLinks(text, weightColumn string) ([]link, error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("it is not UTF-8: save it as CSV UTF-8")
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))
	for _, separator := range ",;\t" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
		if columns, width := findHeader(reader, [3]string{"from", "to", weightColumn}); width > 0 {
			return readRows(reader, columns, width)
		}
	}
	return nil, fmt.Errorf("no line is a header with from, to and %s: -weight names the last", weightColumn)
}

// findHeader reads up to the header, and returns a width of 0 if there is none.
func findHeader(reader *csv.Reader, names [3]string) (columns [3]int, width int) {
	for {
		fields, err := reader.Read()
		if err == io.EOF {
			return columns, 0
		}
		found := 0
		for i, name := range names {
			for column, field := range fields {
				if strings.EqualFold(strings.TrimSpace(field), name) {
					columns[i] = column
					found++
					break
				}
			}
		}
		if found == len(names) {
			return columns, len(fields)
		}
	}
}

func readRows(reader *csv.Reader, columns [3]int, width int) (links []link, _ error) {
	for {
		fields, err := reader.Read()
		if err == io.EOF && links == nil {
			return nil, errors.New("it has no links")
		} else if err == io.EOF {
			return links, nil
		} else if err != nil {
			return nil, err
		}
		if isBlank(fields) {
			continue
		}
		next, err := parseLink(fields, columns, width)
		if err != nil {
			line, _ := reader.FieldPos(0)
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		links = append(links, next)
	}
}

func isBlank(fields []string) bool { return strings.TrimSpace(strings.Join(fields, "")) == "" }

func parseLink(fields []string, columns [3]int, width int) (link, error) {
	if len(fields) > width && !isBlank(fields[width:]) {
		return link{}, errors.New("there are more fields than the header has")
	}
	var cells [3]string
	for i, column := range columns {
		if column < len(fields) {
			cells[i] = strings.TrimSpace(fields[column])
		}
	}
	if cells[0] == "" || cells[1] == "" {
		return link{}, errors.New("a vertex has no name")
	}
	weight, err := strconv.ParseFloat(cells[2], 64)
	if err != nil || math.IsNaN(weight) || math.IsInf(weight, -1) {
		return link{}, fmt.Errorf("the weight %q is not a number such as 2.5", cells[2])
	}
	return link{cells[0], cells[1], number(weight)}, nil
}
