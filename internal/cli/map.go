package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/peerage/peerage/internal/atlas"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/network"
)

var mapFormats = []string{"html", "dot", "mermaid", "json"}

func (a *app) mapCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use: "map", Short: "Draw every VPC and connection, as one HTML page or a graph", Args: takes(0, 0),
		Long: `Draw every VPC, gateway, share and connection, and each hosted zone that a link has, to
standard output. The HTML page is self-contained. It lists what needs attention with each
fix, groups VPCs by segment, OU or account, and shows which segment reaches which.

Exits 3 if some account could not be read. The map then shows the rest.`,
		Example: "  peerage map > map.html\n  peerage map --format dot | dot -Tsvg > map.svg\n  peerage map --format mermaid",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("format") && a.out.Terminal() {
				return errors.New("the map is an HTML page, so send it to a file: peerage map > map.html. To print it here, give a --format")
			}
			return a.drawMap(cmd.Context(), network.Fold(format))
		},
	}
	cmd.Flags().StringVar(&format, "format", "html", "the `FORMAT`: html, dot, mermaid or json")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(mapFormats, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func (a *app) drawMap(ctx context.Context, format string) error {
	if !slices.Contains(mapFormats, format) {
		return fmt.Errorf("%s is not a format: write html, dot, mermaid or json", network.Quote(format))
	}
	b, err := a.open(ctx, reading)
	if err != nil {
		return err
	}
	m, err := ask[atlas.Map](ctx, b, request{Action: intent.ActionSurvey})
	if err != nil {
		return err
	}
	switch format {
	case "html":
		err = m.HTML(a.out, atlas.Origin{Made: time.Now(), Simulated: b.sandbox != nil, Flags: a.globalFlags()})
	case "dot":
		_, err = io.WriteString(a.out, m.DOT())
	case "mermaid":
		_, err = io.WriteString(a.out, m.Mermaid())
	default:
		err = a.out.JSON(m)
	}
	if err != nil {
		return err
	}
	printProblems(a.err, m.Problems)
	return exitIf(len(m.Problems) > 0, exitNeedsPerson)
}
